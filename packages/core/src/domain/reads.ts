import picomatch from "picomatch";
import type { ToolAction } from "../analysis/shell/tool-action.ts";
import type { ToolUse, TurnRecord } from "./summary.ts";

/** Takes "cat: a: No such file or directory"; leaves a file's own text, unless it has such words. */
const READ_ERROR = /No such file|cannot open|can't read|Permission denied|Is a directory/i;
const MIN_TELLING_LENGTH = 8;

/** The lines by which a file can be recognised in a tool's output. */
export function tellingLines(content: string): string[] {
  const lines = content.split("\n").map((line) => line.trim());
  const long = lines.filter((line) => line.length >= MIN_TELLING_LENGTH);
  return long.length > 0 ? long : lines.filter(Boolean);
}

const isGlob = ({ viaShell, path = "" }: ToolAction): boolean =>
  viaShell === true && /[*?]/.test(path);

const MIN_SHARE_SHOWN = 0.8;

/** A read by any means, such as a loop or a script, shows in the output. What the call itself spells out does not count. */
function showsFile({ arguments: args, result }: ToolUse, content: string): boolean {
  const lines = tellingLines(content);
  const shown = lines.filter((line) => result?.text.includes(line));
  const isOwnText = shown.every((line) => args.includes(JSON.stringify(line).slice(1, -1)));
  return !isOwnText && shown.length >= lines.length * MIN_SHARE_SHOWN;
}

/**
 * Whether a call put `path` before the model. The outcome of a shell line says little about one command in it, so
 * where the `versions` of the file are known, its output must then show some of the file.
 */
export function isReadOf(use: ToolUse, path: string, versions?: readonly string[]): boolean {
  const { actions, result } = use;
  const onlyChanges = actions.every(({ kind }) => kind === "write" || kind === "edit");
  const mayShow = actions.length === 0 || !onlyChanges;
  if (mayShow && versions?.some((content) => showsFile(use, content))) return true;
  const reads = actions.filter(
    (action) =>
      action.kind === "read" &&
      (action.path === path || (isGlob(action) && picomatch.isMatch(path, action.path ?? ""))),
  );
  if (!result || reads.length === 0) return false;
  if (!result.failed && reads.some((read) => !read.uncertain && !isGlob(read))) return true;
  if (!reads.some((read) => read.viaShell)) return false;
  if (versions) return versions.flatMap(tellingLines).some((line) => result.text.includes(line));
  const isEmpty = /^\s*(\(no output\))?\s*$/i.test(result.text);
  return !result.failed && !isEmpty && !READ_ERROR.test(result.text);
}

/** The calls of a turn that read `path` and succeeded. What an agent loads into its system prompt is no read. */
export function readsOf(turn: TurnRecord, path: string, versions?: readonly string[]): ToolUse[] {
  return turn.toolUses.filter((use) => isReadOf(use, path, versions));
}
