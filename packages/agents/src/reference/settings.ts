/** What a user may switch on in the reference agent. Without the file, it has none of it. */
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { writeAtomically } from "@dhelix-e2e/base";

export interface UserSettings {
  /** The commands that may run unasked. */
  allow?: string[];
  /** The names of forbidden tools. */
  deny?: string[];
  readOnly?: boolean;
  /** Each runs before a call of its tool, and blocks the call by exiting with 2. */
  hooks?: { tool: string; command: string }[];
  mcpServers?: Record<string, { command: string }>;
  subagents?: boolean;
  images?: boolean;
  /** Whether it takes /compact and /model. */
  commands?: boolean;
  model?: string;
}

const PATH = join(homedir(), ".reference-agent", "settings.json");

export const readUserSettings = (): UserSettings =>
  existsSync(PATH) ? JSON.parse(readFileSync(PATH, "utf8")) : {};

/** The choice outlasts the process. */
export function chooseModel(model: string): void {
  process.env.OPENAI_MODEL = model;
  writeAtomically(PATH, JSON.stringify({ ...readUserSettings(), model }));
}
