/** A session as an agent's own log tells it, in words that fit every agent. All of it is untrusted. */
import type { ToolAction } from "../analysis/shell/tool-action.ts";

/** Some lines of a file, as a tool showed them. */
export interface Excerpt {
  /** From 1. */
  firstLine: number;
  text: string;
  isWhole: boolean;
}

export interface Replacement {
  old: string;
  new: string;
  /** Where `old` stands more than once. Without it, such an edit must be refused. */
  matches?: "all" | "first";
}

/** What a call asked to have done to one file. */
export type AskedChange = { path: string } & ({ content: string } | { edits: Replacement[] });

export interface LoggedCall {
  /** The number of the model's reply that made it. */
  reply: number;
  /** The words of that reply. */
  say: string;
  name: string;
  /** Kept only for a call that cannot be understood, which may be the very cause of a bug. */
  brokenArguments?: string;
  actions: ToolAction[];
  changes: AskedChange[];
  failed: boolean;
  /** What it showed of a file, or what the file held before it changed that. */
  seen?: Excerpt & { path: string };
}

export interface LoggedTurn {
  /** Its place among the log's turns, from 0. */
  index: number;
  prompt: string;
  calls: LoggedCall[];
  /** Empty if the turn broke off. */
  reply: string;
  /** What happened in it that no script can repeat, such as "a compaction". */
  gaps: string[];
}

export interface LoggedSession {
  agent: string;
  /** The folder that the agent worked in. Paths inside it are relative, and all others absolute. */
  workspace: string;
  turns: LoggedTurn[];
  /** What was wrong with the file. */
  notes: string[];
}
