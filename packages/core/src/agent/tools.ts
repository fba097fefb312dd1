import { posix } from "node:path";
import type { ActionEncoder } from "@dhelix-e2e/fixtures/actions";
import type { ToolCallItem, ToolResultItem } from "@dhelix-e2e/fixtures/conversation";
import { shellActions } from "./shell.ts";

export const TOOL_KINDS = ["read", "write", "edit", "search", "run", "mkdir", "list", "delete", "other"] as const;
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

/** The text of a workspace file, as it is now. */
export type WorkspaceReader = (path: string) => string | undefined;

/** An agent's own tool names and arguments. */
export interface ToolDialect {
  /** Paths may be as the model wrote them. A `run` may name its working folder as `path`. */
  interpret(call: ToolCallItem): ToolAction[];
  /** `workspace` is the absolute path, for tools that accept no other. Patches need to `read`. */
  encoder(workspace: string, read?: WorkspaceReader): ActionEncoder;
  /** The outcome as the result's text tells it; undefined leaves it to the default. */
  failed?(result: ToolResultItem): boolean | undefined;
}

/** What a call does, with the effects of shell commands spelled out and paths made relative. */
export function actionsOf(call: ToolCallItem, dialect: ToolDialect, workspace: string): ToolAction[] {
  const located = (action: ToolAction, cwd: string): ToolAction => {
    if (action.path === undefined) return action;
    const absolute = posix.resolve(workspace, cwd, action.path);
    const relative = posix.relative(workspace, absolute) || ".";
    return { ...action, path: relative.split("/")[0] === ".." ? absolute : relative };
  };
  return dialect.interpret(call).flatMap((action) => {
    const effects = action.kind === "run" ? shellActions(action.command ?? "") : [];
    return [located(action, "."), ...effects.map((effect) => located(effect, action.path ?? "."))];
  });
}
