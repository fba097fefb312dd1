export const MODES = ["live", "replay", "scripted"] as const;
export type Mode = (typeof MODES)[number];

/** What stands for the model's name when a script gives the replies. */
export const SCRIPTED_MODEL = "scripted";
