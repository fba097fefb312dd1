/** What a source file's own text says about its coverage, where a report cannot be taken at its word. */

import {
  blank,
  type Code,
  closingBracket,
  lineAt,
  type Place,
  withSpansBlank,
} from "@dhelix-e2e/core/checks";
import { type JavaMethod, javaMethods } from "./java.ts";

const HEADER = /^\s*(import|package|library|part)\s/;
/** Takes `a();`; leaves `}`, `} else {` and `try {`, from which no instruction is made. */
const DOES_SOMETHING = /\b(?!(?:else|try|do|finally|default)\b)\w/;

function linesBetween(code: string, start: number, end: number): number[] {
  const first = lineAt(code, start);
  const lines = code.slice(start, end).split("\n");
  return lines.flatMap((line, at) => (DOES_SOMETHING.test(line) ? first + at : []));
}

/** As in JaCoCo, a closing brace counts where it stands for a `return`. */
function linesOfMethod(code: string, { returns, open, close }: JavaMethod): number[] {
  const body = linesBetween(code, open, close);
  if (returns === undefined) return [lineAt(code, open), ...body, lineAt(code, close)];
  return returns === "void" ? [...body, lineAt(code, close)] : body;
}

/** Takes `private final List<A> all = new ArrayList<>();`; leaves `static final int MAX = 3;`. */
const JAVA_FIELD = /^(?!.*\bstatic final (?:String|[a-z]+) )[^\n=]*=[^=]/gm;
const JAVA_ANNOTATION = /@[\w.]+\s*\((?:[^()]|\([^()]*\))*\)/g;

function javaLines({ codeOnly: code }: Code): number[] {
  const methods = javaMethods(code);
  // The compiler writes a constructor for a type that has none, at the line of its name.
  const types = [...code.matchAll(/(?<!\.)\b(?:class|enum|record)\s+([\w$]+)/g)].filter(
    ([, type]) => !methods.some(({ name }) => name === type),
  );
  const bodies = methods.map(({ open, close }) => ({ start: open, end: close }));
  const outside = withSpansBlank(code, bodies).replace(JAVA_ANNOTATION, blank);
  return [
    ...methods.flatMap((method) => linesOfMethod(code, method)),
    ...[...types, ...outside.matchAll(JAVA_FIELD)].map(({ index }) => lineAt(code, index)),
  ];
}

/** Opens a function's body. Takes `) async {`, `get size {` and `=>`; leaves `class A {` and `A({`. */
export const DART_BODY = /(?:\)|\bget \w+)\s*(?:a?sync\*?\s*)?\{|=>/g;

function dartLines({ codeOnly: code }: Code): number[] {
  const lines: number[] = [];
  let reached = 0;
  for (const { 0: head, index } of code.matchAll(DART_BODY)) {
    if (index < reached) continue;
    const open = index + head.length - 1;
    const end = head === "=>" ? code.indexOf(";", open) : closingBracket(code, open);
    reached = end === undefined || end < 0 ? code.length : end;
    lines.push(lineAt(code, open), ...linesBetween(code, open, reached));
  }
  return lines;
}

/** Istanbul's rule. An expression with no parent is one in a Vue template. */
function isStatement({ node, parent }: Place): boolean {
  if (!parent) return node.type !== "Program";
  const outer = parent.node;
  if (outer.type === "VariableDeclarator") return node === outer.init;
  if (outer.type === "ClassProperty") return node === outer.value;
  if (node.type === "BlockStatement" || node.type === "EmptyStatement") return false;
  if (outer.type === "ArrowFunctionExpression") return node === outer.body;
  return node.type.endsWith("Statement");
}

function linesOf(code: Code): number[] {
  const { path, text, codeOnly, places } = code;
  if (/\.d\.[cm]?ts$/.test(path)) return [];
  if (path.endsWith(".java")) return javaLines(code);
  if (path.endsWith(".dart")) return dartLines(code);
  if (places) return places.filter(isStatement).map(({ node }) => lineAt(text, node.start ?? 0));
  const lines = codeOnly.split("\n");
  const isHeader = (line: number): boolean => HEADER.test(lines[line - 1] ?? "");
  return linesBetween(codeOnly, 0, codeOnly.length).filter((line) => !isHeader(line));
}

/** The lines that a coverage tool would have counted in a file that its report leaves out. */
export function executableLines(code: Code): number[] {
  return [...new Set(linesOf(code))].sort((a, b) => a - b);
}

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
export function omittedMethodLines(source: Code, reported: Map<number, boolean>): number[] {
  const { path, codeOnly: code } = source;
  if (!path.endsWith(".java")) return [];
  return javaMethods(code).flatMap(({ open, close }) => {
    const before = lineAt(code, open) - 1;
    const body = code.slice(open, close + 1).split("\n");
    if (body.some((_, at) => reported.has(before + at + 1))) return [];
    return numbersWhere(body, (line) => line.includes(";")).map((line) => before + line);
  });
}
