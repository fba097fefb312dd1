import { isJavaScript, parseJavaScript } from "./javascript.ts";

const STRINGS = String.raw`"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const SLASH_COMMENTS = new RegExp(String.raw`${STRINGS}|(//.*|/\*[\s\S]*?(?:\*/|$(?![\s\S])))`, "g");

/** In each pattern, group 1 is a comment. Strings are matched too, so that a comment mark inside one is passed over. */
const SYNTAXES: readonly [RegExp, RegExp][] = [
  [/\.([cm]?[jt]sx?|java|kts?|gradle|groovy|dart|go|rs|swift|cs|c|h|cc|cpp|hpp|jsonc)$/, SLASH_COMMENTS],
  [/\.(py|rb|sh|ya?ml|toml|properties)$/, new RegExp(String.raw`${STRINGS}|((?<!\S)#.*)`, "g")],
  [/\.(xml|html?|jsp)$/, /(<!--[\s\S]*?(?:-->|$)|<%--[\s\S]*?(?:--%>|$))/g],
  [/\.(vue|svelte)$/, new RegExp(String.raw`${STRINGS}|((?<!\S)//.*|<!--[\s\S]*?(?:-->|$))`, "g")],
];

const blank = (text: string): string => text.replace(/[^\n]/g, " ");

/** A source file with spaces in place of its comments, so that offsets and lines stay. Other files are unchanged. */
export async function withoutComments(path: string, text: string): Promise<string> {
  const tree = isJavaScript(path) ? await parseJavaScript(path, text).catch(() => undefined) : undefined;
  if (tree) {
    let [code, done] = ["", 0];
    for (const { start = 0, end = 0 } of tree.comments ?? []) {
      code += text.slice(done, start) + blank(text.slice(start, end));
      done = end;
    }
    return code + text.slice(done);
  }
  const syntax = SYNTAXES.find(([extensions]) => extensions.test(path))?.[1];
  return syntax ? text.replace(syntax, (match, comment) => (comment === undefined ? match : blank(match))) : text;
}
