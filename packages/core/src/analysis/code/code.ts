import { isScript, type Place, parseScript } from "./javascript.ts";
import { spansByPattern, withSpansBlank } from "./tokens.ts";

/** A source file, read once for all who look at it. Every form of its text keeps each offset and line. */
export interface Code {
  path: string;
  text: string;
  withoutComments: string;
  /** Without the insides of strings and the text in JSX too, so that a pattern sees only code. */
  codeOnly: string;
  /** The nodes of a script's syntax tree. Absent for other languages, and for a script too broken to have one. */
  places?: Place[];
  syntaxError?: string;
}

/** Scripts are parsed. In other languages, patterns tell comments and strings from code. */
export async function readCode(path: string, text: string): Promise<Code> {
  const syntax = isScript(path) ? await parseScript(path, text) : undefined;
  const spans = syntax?.tree?.spans ?? spansByPattern(path, text);
  const comments = spans.filter(({ kind }) => kind === "comment");
  return {
    path,
    text,
    withoutComments: withSpansBlank(text, comments),
    codeOnly: withSpansBlank(text, spans),
    places: syntax?.tree?.places,
    syntaxError: syntax?.error,
  };
}
