/** Finds comments and strings by pattern, in languages for which there is no parser here. */

export interface Region {
  start: number;
  end: number;
}

/** A stretch of a file that is no code. That of a string leaves out its quotes. */
export interface Span extends Region {
  kind: "comment" | "string";
}

const STRINGS = String.raw`"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const TEMPLATE = String.raw`\x60(?:\\[^]|[^\x60\\])*\x60`;
const SLASH_COMMENTS = String.raw`//.*|/\*[^]*?(?:\*/|$)`;
const MARKUP_COMMENTS = "<!--[^]*?(?:-->|$)";

/** Group 1 is a comment. Strings are matched too, so that a comment mark inside one is passed over. */
const tokens = (comments: string, ...strings: string[]): RegExp =>
  new RegExp([`(${comments})`, ...strings].join("|"), "g");

const LANGUAGES: readonly [extensions: RegExp, tokens: RegExp][] = [
  // Only for a script that does not parse.
  [/\.[cm]?[jt]sx?$/, tokens(SLASH_COMMENTS, STRINGS, TEMPLATE)],
  [
    /\.(java|kts?|gradle|groovy|scala|dart|go|rs|swift|cs|c|h|cc|cpp|hpp|jsonc)$/,
    tokens(SLASH_COMMENTS, STRINGS),
  ],
  [/\.(py|rb|sh|ya?ml|toml|properties)$/, tokens(String.raw`(?<!\S)#.*`, STRINGS)],
  [/\.(xml|html?|jsp[fx]?|tagx?)$/, tokens(`${MARKUP_COMMENTS}|<%--[^]*?(?:--%>|$)`)],
  [/\.(vue|svelte)$/, tokens(String.raw`(?<!\S)//.*|${MARKUP_COMMENTS}`, STRINGS)],
];

/** None for a file of an unknown kind. */
export function spansByPattern(path: string, text: string): Span[] {
  const pattern = LANGUAGES.find(([extensions]) => extensions.test(path))?.[1];
  if (!pattern) return [];
  return [...text.matchAll(pattern)].map(({ 0: token, 1: comment, index }): Span => {
    const end = index + token.length;
    return comment
      ? { kind: "comment", start: index, end }
      : { kind: "string", start: index + 1, end: end - 1 };
  });
}

/** Spaces in place of a text, so that offsets and lines stay. */
export const blank = (text: string): string => text.replace(/[^\n]/g, " ");

export function withSpansBlank(text: string, spans: readonly Region[]): string {
  let result = "";
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(result.length, start);
    result += blank(text.slice(result.length, end));
  }
  return result + text.slice(result.length);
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
