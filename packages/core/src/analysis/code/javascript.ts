import type { ParserPlugin, parse } from "@babel/parser";

export type SyntaxTree = ReturnType<typeof parse>;

export const isJavaScript = (path: string): boolean => /\.[cm]?[jt]sx?$/.test(path);

/** Parses JavaScript or TypeScript, by the file's extension. Throws a SyntaxError that gives the line. */
export async function parseJavaScript(path: string, text: string): Promise<SyntaxTree> {
  const { parse } = await import("./babel.ts");
  const plugins: ParserPlugin[] = ["decorators-legacy"];
  if (/\.[cm]?tsx?$/.test(path)) plugins.push("typescript");
  if (!/\.[cm]?ts$/.test(path)) plugins.push("jsx");
  return parse(text, { sourceType: "unambiguous", allowReturnOutsideFunction: true, plugins });
}
