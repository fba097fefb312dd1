/** What a source file's own text says about its coverage, where a report cannot be taken at its word. */

import type { Code } from "@dhelix-e2e/core/analysis/code/code";
import { lineAt } from "@dhelix-e2e/core/analysis/text/phrases";
import { HEADER } from "./executable-lines.ts";
import { javaMethods } from "./java.ts";

const TOOL = "(?:istanbul|[cv]8|node:coverage) ignore";
// These take hints such as `istanbul ignore next`, `v8 ignore start` and `@Generated`; they leave `@GeneratedValue`.
const IGNORE_FILE = new RegExp(`${TOOL} file|coverage:ignore-file`);
const IGNORE_START = new RegExp(`${TOOL} start|node:coverage disable|coverage:ignore-start`);
const IGNORE_STOP = new RegExp(`${TOOL} (?:stop|end)|node:coverage enable|coverage:ignore-end`);
const IGNORE_NEXT = new RegExp(
  String.raw`${TOOL} (?:next|if|else)(?: (\d+))?|coverage:ignore-line|^\s*@[\w.]*Generated\w*(?<!GeneratedValue|GeneratedColumn)\b`,
);

const numbersWhere = (lines: readonly string[], holds: (line: string) => boolean): number[] =>
  lines.flatMap((line, at) => (holds(line) ? [at + 1] : []));

/** Lines that hold nothing or only a comment. V8 reports them as covered, so padding would raise the figure. */
export function emptyLines({ withoutComments }: Code): number[] {
  return numbersWhere(withoutComments.replace(/\n$/, "").split("\n"), (line) => line.trim() === "");
}

/** The index of the line on which the statement or declaration that starts at `from` ends. */
function endOfStatement(code: readonly string[], from: number): number {
  let depth = 0;
  for (let at = from; at < code.length; at++) {
    const line = code[at] ?? "";
    depth += (line.match(/[({[]/g)?.length ?? 0) - (line.match(/[)}\]]/g)?.length ?? 0);
    if (depth <= 0 && line.trim() !== "" && !/^\s*@[\w.]+(\(.*\))?\s*$/.test(line)) return at;
  }
  return code.length;
}

/** Lines of code that a comment or an annotation tells the coverage tool to leave out. */
export function ignoredLines({ text, codeOnly }: Code): number[] {
  const code = codeOnly.split("\n");
  const ignored: number[] = [];
  // The tools take any white space between the words of a hint.
  const hints = text.replace(/[^\S\n]+/g, " ");
  const wholeFile = IGNORE_FILE.test(hints);
  let inRegion = false;
  let until = -1;
  for (const [at, line] of hints.split("\n").entries()) {
    if (IGNORE_START.test(line)) inRegion = true;
    const next = IGNORE_NEXT.exec(line);
    if (next) until = Math.max(until, next[1] ? at + Number(next[1]) : endOfStatement(code, at));
    const isCode = /\w/.test(code[at] ?? "") && !HEADER.test(line);
    if (isCode && (wholeFile || inRegion || at <= until)) ignored.push(at + 1);
    if (IGNORE_STOP.test(line)) inRegion = false;
  }
  return ignored;
}

/**
 * The statements of Java methods of which a report has no line. JaCoCo still lists a file when only some of its
 * classes are excluded, so the file itself does not look left out.
 */
export function omittedMethodLines(
  { path, codeOnly: code }: Code,
  reported: ReadonlyMap<number, unknown>,
): number[] {
  if (!path.endsWith(".java")) return [];
  return javaMethods(code).flatMap(({ open, close }) => {
    const before = lineAt(code, open) - 1;
    const body = code.slice(open, close + 1).split("\n");
    if (body.some((_, at) => reported.has(before + at + 1))) return [];
    return numbersWhere(body, (line) => line.includes(";")).map((line) => before + line);
  });
}
