/** Finds text as a reader would: 5 is not in 5000, and `a + b` is not in `a + b + 1`. */

/** Takes "port 80"; leaves "1.5". */
const ENDS_IN_INTEGER = /(?<![\d.])\d+$/;
/** This and the next take "a + b"; they leave "a+b" and "well-known". */
const ENDS_IN_ARITHMETIC = /[\w)] [-+*/%] \w+$/;
const STARTS_WITH_ARITHMETIC = /^\w+ [-+*/%] [\w(]/;
const WORD = /[A-Za-z0-9_]/;

function continuesNumber(phrase: string, before: string, after: string): boolean {
  if (/^\d/.test(phrase) && /\d[.,]?$/.test(before)) {
    return !before.endsWith(",") || /^\d{3}(?!\d)/.test(phrase);
  }
  if (/^\d/.test(phrase) && /(^|[\s(=:|])-$/.test(before)) return true;
  if (/\d$/.test(phrase) && /^\d/.test(after)) return true;
  return ENDS_IN_INTEGER.test(phrase) && /^(\.\d|,\d{3}(?!\d))/.test(after);
}

function continuesArithmetic(phrase: string, before: string, after: string): boolean {
  if (ENDS_IN_ARITHMETIC.test(phrase) && /^(\w|[ \t]*[-+*/%][ \t]*[\w(])/.test(after)) return true;
  return STARTS_WITH_ARITHMETIC.test(phrase) && /(\w|[\w)][ \t]*[-+*/%][ \t]*)$/.test(before);
}

/** Offsets at which `phrase` stands whole. With `words`, it must not be part of a longer word either. */
export function findPhrase(
  text: string,
  phrase: string,
  { words = false }: { words?: boolean } = {},
): number[] {
  const found: number[] = [];
  for (let at = text.indexOf(phrase); at >= 0 && phrase !== ""; at = text.indexOf(phrase, at + 1)) {
    const end = at + phrase.length;
    const before = text.slice(Math.max(0, at - 16), at);
    const after = text.slice(end, end + 16);
    if (continuesNumber(phrase, before, after) || continuesArithmetic(phrase, before, after)) {
      continue;
    }
    const joins = (edge: string | undefined, next: string | undefined): boolean =>
      WORD.test(edge ?? "") && WORD.test(next ?? "");
    if (words && (joins(phrase[0], before.at(-1)) || joins(phrase.at(-1), after[0]))) continue;
    found.push(at);
  }
  return found;
}

/** From 1. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

/** Text as it reads, wherever a terminal broke its lines or drew a box around it. */
export const flowed = (text: string): string => text.replace(/[\s\u2500-\u257f]+/g, " ").trim();
