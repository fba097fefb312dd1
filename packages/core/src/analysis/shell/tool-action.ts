export const TOOL_KINDS = [
  "read",
  "write",
  "edit",
  "search",
  "run",
  "mkdir",
  "list",
  "delete",
  "delegate",
  "other",
] as const;
export type ToolKind = (typeof TOOL_KINDS)[number];

/** One thing that a tool call does, in words that fit every agent. */
export interface ToolAction {
  kind: ToolKind;
  /** Relative to the workspace, unless it lies outside. */
  path?: string;
  command?: string;
  pattern?: string;
  /** Inferred from a shell command, and listed after that command's own `run`. */
  viaShell?: boolean;
  /** A shell action that may have failed, or never happened, although the whole command succeeded. */
  uncertain?: boolean;
}
