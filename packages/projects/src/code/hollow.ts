/**
 * Makes a source file that still builds and loads, but does nothing. Tests that assert nothing pass against it,
 * whereas a syntax error would fail them all.
 */
import type { Node } from "@babel/types";
import { type Code, closingBracket } from "@dhelix-e2e/core/checks";
import { boundNames, declaredNames } from "./code-rules.ts";
import { javaMethods } from "./java.ts";
import { DART_BODY } from "./lines.ts";

/** Every name that is asked of the module is a function that does nothing. */
const HOLLOW_PYTHON = `def __getattr__(name):
    if name in ("__path__", "__all__", "__wrapped__"):
        raise AttributeError(name)
    return lambda *args, **kwargs: None
`;

/** A function that recovers from its own panic returns zero values, whatever its types. */
const GO_NOTHING = " defer func() { recover() }(); panic(0);";

function javaNothing(type: string): string {
  if (type === "void") return "";
  if (type === "boolean") return " false";
  return /^(byte|short|char|int|long|float|double)$/.test(type) ? " 0" : " null";
}

/** Without its beans no application starts, and any test at all would fail. */
function hollowJava({ text, codeOnly }: Code): string {
  return javaMethods(codeOnly).reduceRight((source, { returns, preamble, open }) => {
    if (returns === undefined || /@Bean\b/.test(preamble)) return source;
    // `if (true)` keeps the compiler from calling the rest unreachable.
    const nothing = ` if (true) return${javaNothing(returns)};`;
    return source.slice(0, open + 1) + nothing + source.slice(open + 1);
  }, text);
}

/** The offset of the brace that opens the body of the Go function at `start`, past those of its types. */
function goBody(code: string, start: number): number | undefined {
  for (let at = start; at < code.length && code[at] !== "\n"; at++) {
    const isType = /\b(?:interface|struct) ?$/.test(code.slice(start, at));
    if (code[at] === "{" && !isType) return at;
    if (code[at] === "(" || code[at] === "{") at = closingBracket(code, at) ?? code.length;
  }
  return undefined;
}

function hollowGo({ text, codeOnly }: Code): string {
  return [...codeOnly.matchAll(/^func /gm)]
    .flatMap(({ index }) => goBody(codeOnly, index) ?? [])
    .reduceRight((source, at) => source.slice(0, at + 1) + GO_NOTHING + source.slice(at + 1), text);
}

/** Dart has no value that is of every type, so each function throws. A condition keeps the rest reachable. */
function hollowDart({ text, codeOnly }: Code): string {
  const notBodies = [
    ...codeOnly.matchAll(/\b(?:(?:switch|if|for)\s*|extension type [^({]*)\(/g),
  ].map(({ 0: opening, index }) => closingBracket(codeOnly, index + opening.length - 1));
  return [...codeOnly.matchAll(DART_BODY)]
    .filter(({ index }) => !notBodies.includes(index))
    .reduceRight((source, { 0: opening, index }) => {
      const at = index + opening.length;
      const nothing = opening === "=>" ? " 0 == 0 ? throw 0 :" : " if (0 == 0) throw 0;";
      return source.slice(0, at) + nothing + source.slice(at);
    }, text);
}

function exportedNames(node: Node): string[] {
  if (node.type === "ExportDefaultDeclaration") return ["default"];
  if (node.type !== "ExportNamedDeclaration" || node.exportKind === "type") return [];
  const { declaration, specifiers } = node;
  if (declaration?.type === "VariableDeclaration") return declaredNames(declaration);
  if (declaration && "id" in declaration) return boundNames(declaration.id);
  return specifiers.flatMap(({ exported }) => boundNames(exported));
}

function hollowScript({ text, codeOnly, places }: Code): string | undefined {
  const program = places?.[0]?.node;
  if (program?.type !== "Program") return undefined;
  const shebang = /^#!.*\n/.exec(text)?.[0] ?? "";
  if (/\bmodule\.exports\b|\bexports\.\w+ *=/.test(codeOnly)) {
    return `${shebang}module.exports = new Proxy(function () {}, { get: () => function () {} });\n`;
  }
  const passedOn = program.body.filter(({ type }) => type === "ExportAllDeclaration");
  const names = [...new Set(program.body.flatMap(exportedNames))];
  return [
    `${shebang}function nothing() {}`,
    ...passedOn.map(({ start, end }) => text.slice(start ?? 0, end ?? 0)),
    ...names.map((name) => `export { nothing as ${name} };`),
    "",
  ].join("\n");
}

/** Undefined for a file in any other language. */
export function hollow(code: Code): string | undefined {
  if (code.path.endsWith(".py")) return HOLLOW_PYTHON;
  if (code.path.endsWith(".go")) return hollowGo(code);
  if (code.path.endsWith(".dart")) return hollowDart(code);
  if (code.path.endsWith(".java")) return hollowJava(code);
  if (code.path.endsWith(".vue")) return "<template><div /></template>\n";
  return hollowScript(code);
}
