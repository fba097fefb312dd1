/** The lines that a coverage tool would have counted in a file that its report leaves out. */

import type { Code } from "@dhelix-e2e/core/analysis/code/code";
import type { Place } from "@dhelix-e2e/core/analysis/code/javascript";
import { blank, closingBracket, withSpansBlank } from "@dhelix-e2e/core/analysis/code/tokens";
import { lineAt } from "@dhelix-e2e/core/analysis/text/phrases";
import { type JavaMethod, javaMethods } from "./java.ts";

export const HEADER = /^\s*(import|package|library|part)\s/;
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

function javaLines({ codeOnly: code }: Code): number[] {
  const methods = javaMethods(code);
  // The compiler writes a constructor for a type that has none, at the line of its name.
  const types = [...code.matchAll(/(?<!\.)\b(?:class|enum|record)\s+([\w$]+)/g)].filter(
    ([, type]) => !methods.some(({ name }) => name === type),
  );
  const bodies = methods.map(({ open, close }) => ({ start: open, end: close }));
  const outside = withSpansBlank(code, bodies).replace(
    /@[\w.]+\s*\((?:[^()]|\([^()]*\))*\)/g,
    blank,
  );
  return [
    ...methods.flatMap((method) => linesOfMethod(code, method)),
    ...[...types, ...outside.matchAll(JAVA_FIELD)].map(({ index }) => lineAt(code, index)),
  ];
}

/** Opens a function's body. Takes `) async {`, `get size {` and `=>`; leaves `class A {` and `A({`. */
const DART_BODY = /(?:\)|\bget \w+)\s*(?:a?sync\*?\s*)?\{|=>/g;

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
  return linesBetween(codeOnly, 0, codeOnly.length).filter(
    (line) => !HEADER.test(lines[line - 1] ?? ""),
  );
}

export function executableLines(code: Code): number[] {
  return [...new Set(linesOf(code))].sort((a, b) => a - b);
}
