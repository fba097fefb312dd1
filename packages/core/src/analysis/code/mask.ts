/** Hides the comments and strings of source text, keeping every offset and line, so that patterns see only code. */

const STRINGS = String.raw`"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const TEMPLATE = String.raw`\x60(?:\\[^]|[^\x60\\])*\x60`;
const REGEX_LITERAL = String.raw`(?<=[(,=:!&|?] ?)/(?![/*>])(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+/`;
const SLASH_COMMENTS = String.raw`//.*|/\*[^]*?\*/`;

const tokens = (comments: string, ...others: string[]): RegExp =>
  new RegExp([`(${comments})`, ...others].join("|"), "g");

const LANGUAGES: readonly [extensions: RegExp, tokens: RegExp][] = [
  [/\.[cm]?[jt]sx?$/, tokens(SLASH_COMMENTS, STRINGS, TEMPLATE, REGEX_LITERAL)],
  [/\.vue$/, tokens(`${SLASH_COMMENTS}|<!--[^]*?-->`, STRINGS, TEMPLATE, REGEX_LITERAL)],
  [/\.(java|kts?|groovy|scala|dart|go|swift|cs|c|h|cc|cpp)$/, tokens(SLASH_COMMENTS, STRINGS)],
  [/\.(py|rb|sh)$/, tokens("#.*", STRINGS)],
  [/\.(jsp[fx]?|tagx?)$/, tokens("<%--[^]*?--%>")],
];

const tokensOf = (path: string): RegExp => LANGUAGES.find(([extensions]) => extensions.test(path))?.[1] ?? /(?!)()/g;

export const blank = (text: string): string => text.replace(/[^\n]/g, " ");

export function withoutComments(path: string, text: string): string {
  return text.replace(tokensOf(path), (token, comment?: string) => (comment ? blank(token) : token));
}

/** A string keeps its first and last character. */
export function codeOnly(path: string, text: string): string {
  return text.replace(tokensOf(path), (token, comment?: string) =>
    comment ? blank(token) : `${token[0]}${blank(token.slice(1, -1))}${token.at(-1)}`,
  );
}

/** Counted from 1. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** The offset of the partner of the `(` or `{` at `open`, in masked code. */
export function closingBracket(code: string, open: number): number | undefined {
  const closing = code[open] === "(" ? ")" : "}";
  for (let at = open, depth = 0; at < code.length; at++) {
    depth += Number(code[at] === code[open]) - Number(code[at] === closing);
    if (depth === 0) return at;
  }
  return undefined;
}
