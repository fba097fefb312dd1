export const MODES = ["live", "replay", "scripted"] as const;
export type Mode = (typeof MODES)[number];
