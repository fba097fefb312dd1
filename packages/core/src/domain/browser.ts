export const BROWSER_MODES = ["auto", "required", "off"] as const;
export type BrowserMode = (typeof BROWSER_MODES)[number];

/** The names under which Chromium is looked for on PATH. */
export const BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

export const NO_BROWSER = "Chromium is not on PATH";
