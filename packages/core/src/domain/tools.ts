import { posix } from "node:path";
import type { ActionEncoder, ScriptStep, ToolCallItem, ToolResultItem } from "@dhelix-e2e/fixtures";
import { shellActions } from "../analysis/shell/commands.ts";
import type { ToolAction } from "../analysis/shell/tool-action.ts";

/** The text of a workspace file, as it is now. */
export type WorkspaceReader = (path: string) => string | undefined;

/** An agent's own tool names and arguments. */
export interface ToolDialect {
  /** Paths may be as the model wrote them. A `run` may name its working folder as `path`. */
  interpret(call: ToolCallItem): ToolAction[];
  /** Whether it has been told what a tool of this name does. */
  knows?(name: string): boolean;
  /** All that a tool of this name is known to do for a script. */
  kindsOf(name: string): string[];
  /** `workspace` is the absolute path, for tools that accept no other. Patches need to `read`. */
  encoder(workspace: string, read?: WorkspaceReader): ActionEncoder;
  /** A call's outcome. `reported` is what the agent's own events said of it. */
  failed(result: ToolResultItem, reported?: boolean): boolean;
  /** A turn's steps as this agent needs them, worded when the turn begins. Throws UnplayableScript. */
  rewordTurn?(steps: readonly ScriptStep[], read: WorkspaceReader): readonly ScriptStep[];
  /** Whether a call only says that the turn is over, and so is no use of a tool. */
  endsTurn?(call: ToolCallItem): boolean;
}

/** What a call does, with the effects of shell commands spelled out and paths made relative. */
export function actionsOf(
  call: ToolCallItem,
  dialect: ToolDialect,
  workspace: string,
): ToolAction[] {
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
