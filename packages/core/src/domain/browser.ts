export const BROWSER_MODES = ["auto", "required", "off"] as const;
export type BrowserMode = (typeof BROWSER_MODES)[number];

/** A Chromium that runs in the sandbox. */
export interface BrowserProgram {
  program: string;
  /** The host's folders that it is made of. */
  readable: string[];
}

export type FoundBrowser = BrowserProgram | { whyNot: string };
