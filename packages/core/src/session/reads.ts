import type { ToolUse, TurnRecord } from "./summary.ts";

/** The calls of a turn that read `path` and succeeded. What an agent loads into its system prompt is no read. */
export function readsOf(turn: TurnRecord, path: string): ToolUse[] {
  return turn.toolUses.filter(({ actions, result }) => {
    const read = actions.find((action) => action.kind === "read" && action.path === path);
    if (!read || !result || result.failed) return false;
    return !read.uncertain || (result.text.trim() !== "" && !/No such file|cannot open|can't read/i.test(result.text));
  });
}
