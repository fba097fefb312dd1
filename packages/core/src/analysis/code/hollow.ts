/**
 * Makes a source file that still builds and loads, but does nothing. Tests that assert nothing pass against it,
 * whereas a syntax error would fail them all.
 */
import type { Node } from "@babel/types";
import type { Code } from "./code.ts";
import { boundNames } from "./code-rules.ts";
import { javaMethods } from "./java.ts";

const NOT_A_PROGRAM = ")( this is not a program )(\n";

const JAVA_NOTHING: Record<string, string> = {
  void: "",
  boolean: " false",
  ...Object.fromEntries(
    "byte short char int long float double".split(" ").map((type) => [type, " 0"]),
  ),
};

/** Without its beans no application starts, and any test at all would fail. */
function hollowJava({ text, codeOnly }: Code): string {
  const methods = javaMethods(codeOnly).filter(
    ({ returns, preamble }) => returns !== undefined && !/@Bean\b/.test(preamble),
  );
  // `if (true)` keeps the compiler from calling the rest unreachable.
  return methods.reduceRight((source, { returns = "", open }) => {
    const nothing = Object.hasOwn(JAVA_NOTHING, returns) ? JAVA_NOTHING[returns] : " null";
    return `${source.slice(0, open + 1)} if (true) return${nothing};${source.slice(open + 1)}`;
  }, text);
}

function exportedNames(node: Node): string[] {
  if (node.type === "ExportDefaultDeclaration") return ["default"];
  if (node.type !== "ExportNamedDeclaration" || node.exportKind === "type") return [];
  const { declaration, specifiers } = node;
  if (declaration?.type === "VariableDeclaration") {
    return declaration.declarations.flatMap(({ id }) => boundNames(id));
  }
  if (declaration && "id" in declaration) return boundNames(declaration.id);
  return specifiers.flatMap(({ exported }) => boundNames(exported));
}

function hollowScript({ text, codeOnly, places }: Code): string {
  const program = places?.[0]?.node;
  if (program?.type !== "Program") return NOT_A_PROGRAM;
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

/** A file in any other language becomes a syntax error. */
export function hollow(code: Code): string {
  if (code.path.endsWith(".java")) return hollowJava(code);
  if (code.path.endsWith(".vue")) return "<template><div /></template>\n";
  return hollowScript(code);
}
