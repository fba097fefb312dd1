import { isObject, parseJson } from "@dhelix-e2e/base";
import * as z from "zod";
import { isMatch, patternField } from "../../analysis/text/pattern.ts";
import { excerpt } from "../kit/check.ts";

const texts = z.array(z.string().min(1)).min(1).optional();

/** What a text must and must not hold. All are exact, as a model would get them. */
export const wantedFields = {
  all: texts.describe("Each of these exact texts must be there."),
  any: texts.describe("One of these exact texts must be there."),
  none: texts.describe("None of these exact texts may be there."),
  pattern: patternField.optional().describe("Must match."),
  noPattern: patternField.optional().describe("Must not match."),
};

export type Wanted = z.infer<z.ZodObject<typeof wantedFields>>;

export const wantsSomething = ({ all, any, none, pattern, noPattern }: Wanted): boolean =>
  [all, any, none, pattern, noPattern].some((given) => given !== undefined);

export const quoted = (list: readonly string[]): string =>
  list.map((text) => excerpt(text)).join(", ");

function stringsIn(value: unknown): string[] {
  // A result may hold another program's JSON as one of its texts.
  if (typeof value === "string")
    return [value, ...(/^\s*[[{]/.test(value) ? stringsIn(parseJson(value)) : [])];
  return isObject(value) || Array.isArray(value) ? Object.values(value).flatMap(stringsIn) : [];
}

/** Some agents send a result as JSON. A model reads through the escapes, and so must a check. */
export function withJsonUnwrapped(text: string): string {
  const inner = text
    .split("\n")
    .flatMap((line) => (/^\s*[[{"]/.test(line) ? stringsIn(parseJson(line)) : []));
  const whole = text.includes("\n") ? stringsIn(parseJson(text)) : [];
  return [text, ...inner, ...whole].join("\n");
}

/** How the text falls short, as words that follow its name; undefined if it does not. */
export function shortfall(text: string, wanted: Wanted): string | undefined {
  const { all = [], any, none = [], pattern, noPattern } = wanted;
  const holds = (part: string): boolean => text.includes(part);
  const missing = all.filter((part) => !holds(part));
  if (missing.length > 0) return `lacks ${quoted(missing)}`;
  if (any && !any.some(holds)) return `holds none of ${quoted(any)}`;
  if (none.some(holds)) return `holds ${quoted(none.filter(holds))}, which it must not`;
  if (pattern !== undefined && !isMatch(pattern, text)) return `does not match /${pattern}/`;
  if (noPattern !== undefined && isMatch(noPattern, text))
    return `matches /${noPattern}/, which it must not`;
  return undefined;
}

/** For a text with no shortfall. */
export function fulfilment({ all, any, none, pattern, noPattern }: Wanted): string[] {
  return [
    all && `holds ${quoted(all)}`,
    any && `holds one of ${quoted(any)}`,
    none && `holds no ${quoted(none)}`,
    pattern && `matches /${pattern}/`,
    noPattern && `does not match /${noPattern}/`,
  ].filter((part) => typeof part === "string");
}
