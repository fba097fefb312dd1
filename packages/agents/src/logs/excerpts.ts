/** What a tool's result shows of a file, without the frame, the line numbers and the notices that agents put around it. */
import { asObject, asString, parseJson, parseShell } from "@dhelix-e2e/base";
import type { Excerpt } from "@dhelix-e2e/core";

/** The text that follows one of these is no part of the file, or not its next line. */
const CUT = new RegExp(
  [
    // dhelix
    String.raw`\n{0,2}(?:\.\.\. \[output truncated\]|\[File truncated: |\[\.\.\. truncated)`,
    String.raw`\.\.\. \(truncated\)$`,
    // Claude Code
    String.raw`\n{0,2}\.\.\. \[\d+ (?:lines|characters) truncated\]`,
    "^<persisted-output>",
    // Codex
    String.raw`…\d+ (?:tokens|chars) truncated…`,
    String.raw`^(?:Warning: truncated output|Total output lines: \d+)`,
    // pi
    String.raw`\n\n\[(?:Showing lines \d+-\d+ of|\d+ more lines in file)`,
    String.raw`^\[Line \d+ is `,
  ].join("|"),
  "m",
);
const SHOWN_FROM = /^\n\n\[Showing lines (\d+)-/;
const EMPTY_FILE = /^(?:\[Empty file\]|\((?:no output|empty file)\))$/;
const NOT_TEXT = /^\[Image: |\0/;
const NUMBERED_LINE = /^ {0,8}(\d{1,7})(?: \| ?|\t|→)(.*)$/s;
const CODEX_FRAME = /^(?:Chunk ID: |Exit code: |Wall time|Script \w+\n)(?:.*\n){1,5}?Output:\s?/;

/** The lines that a read asked for. */
interface Range {
  firstLine: number;
  count?: number;
}

/** As far as the numbers run on without a gap. Undefined if the text has none. */
function numberedLines(
  text: string,
): { firstLine: number; text: string; isCut: boolean } | undefined {
  const all = text.replace(/\n$/, "").split("\n");
  const matches = all.map((line) => NUMBERED_LINE.exec(line));
  if (!matches[0]) return undefined;
  const firstLine = Number(matches[0][1]);
  const gap = matches.findIndex((match, at) => Number(match?.[1]) !== firstLine + at);
  const lines = matches.slice(0, gap < 0 ? undefined : gap).map((match) => match?.[2]);
  const shown = lines.join("\n") + (text.endsWith("\n") ? "\n" : "");
  return { firstLine, text: shown, isCut: gap >= 0 };
}

function excerptOf(output: string, range: Range, mayBeNumbered: boolean): Excerpt | undefined {
  if (NOT_TEXT.test(output)) return undefined;
  const cutAt = output.search(CUT);
  if (cutAt === 0) return undefined;
  const kept = cutAt < 0 ? output.replace(EMPTY_FILE, "") : output.slice(0, cutAt);
  const numbered = mayBeNumbered ? numberedLines(kept) : undefined;
  // Of a command's long output, pi keeps the end.
  const stated = Number(SHOWN_FROM.exec(output.slice(kept.length))?.[1] ?? 0);
  const start = stated || range.firstLine;
  const { firstLine, text } = numbered ?? { firstLine: start, text: kept };
  const lineCount = text.replace(/\n$/, "").split("\n").length;
  const reachesEnd = cutAt < 0 && !numbered?.isCut && lineCount < (range.count ?? Infinity);
  return { firstLine, text, isWhole: firstLine === 1 && reachesEnd };
}

export function excerptOfRead(output: string, callArguments: string): Excerpt | undefined {
  const { offset, limit } = asObject(parseJson(callArguments));
  const range = { firstLine: Math.max(1, Number(offset) || 1), count: Number(limit) || undefined };
  return excerptOf(output, range, true);
}

/** What the command printed. Codex frames it, and in its earlier releases and its scripts wraps it in JSON. */
function printedBy(result: string): string {
  const bare = result.replace(CODEX_FRAME, "");
  const wrapper = /^\{"(?:output|chunk_id)":/.test(bare) ? asObject(parseJson(bare)) : {};
  return "metadata" in wrapper || "chunk_id" in wrapper ? asString(wrapper.output) : bare;
}

/** Takes `cat a`, `cat -n a`, `head -n 5 a`, `sed -n 1,80p a` and `nl -ba a | sed -n 1,80p`, with FILE for the file. */
const PLAIN_READ =
  /^(?:(?<numbers>nl -ba|cat -n) FILE|cat FILE|(?=sed|head))(?: \| )?(?:sed -n (?<from>\d+),(?<to>\d+)p|head -(?:n ?)?(?<count>\d+))?(?: FILE)?$/;

/** Undefined unless all that the command prints is lines of one file, whose name is `name`. */
export function excerptOfCommand(
  result: string,
  command: string,
  name: string,
): Excerpt | undefined {
  const commands = parseShell(command).filter(({ words }) => words[0] !== "cd");
  const [shell = "", flag = "", inner] = commands[0]?.words ?? [];
  if (commands.length === 1 && /sh$/.test(shell) && /^-l?c$/.test(flag) && inner) {
    return excerptOfCommand(result, inner, name);
  }
  if (commands.some(({ redirects }) => redirects.length > 0)) return undefined;
  const isFile = (word: string, at: number): boolean => at > 0 && `/${word}`.endsWith(`/${name}`);
  const form = commands
    .map(({ words }) => words.map((word, at) => (isFile(word, at) ? "FILE" : word)).join(" "))
    .join(" | ");
  const match = form.split("FILE").length === 2 ? PLAIN_READ.exec(form) : null;
  if (!match) return undefined;
  const { numbers, from = 1, to, count = to && Number(to) - Number(from) + 1 } = match.groups ?? {};
  const range = { firstLine: Number(from) || 1, count: Number(count) || undefined };
  const excerpt = excerptOf(printedBy(result), range, numbers !== undefined);
  // Some agents trim what a command prints.
  return excerpt && { ...excerpt, text: excerpt.text.replace(/(?<=[^\n])$/, "\n") };
}
