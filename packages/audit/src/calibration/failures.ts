/** Finds the pattern of a failed result, by setting failures beside successes. */

import { leavesOf } from "@dhelix-e2e/agents";
import { escapeRegExp, parseJson, unique } from "@dhelix-e2e/base";

export const EXIT_CODES = [37, 41] as const;
const MIN_LENGTH = 4;
const MAX_LENGTH = 60;

export interface Samples {
  /** One command's results, as it exits with each of EXIT_CODES. */
  exits: string[];
  /** The results of other calls that had to fail, each with the path that it named. */
  refusals: { text: string; path: string }[];
  /** Of every tool that worked, and of that command when it exits with 0. */
  successes: string[];
}

const anyNumbers = (text: string): string => escapeRegExp(text).replace(/\d+/g, String.raw`\d+`);

/** Such as `"success": false`. A program's output cannot imitate it, since its quotes are escaped. */
function flagsIn(text: string): string[] {
  return leavesOf(parseJson(text))
    .filter(
      ({ place, value }) =>
        place && (typeof value === "boolean" || /^\p{L}{2,20}$/u.test(`${value ?? ""}`)),
    )
    .map(({ place, value }) => {
      const name = JSON.stringify(place.split(".").at(-1));
      return String.raw`${escapeRegExp(name)}:\s*${JSON.stringify(value)}`;
    });
}

/** The words around the code, from the start of their line or of their text in JSON. */
function codesIn(text: string): string[] {
  const around = new RegExp(
    String.raw`(^|\\n|[{,]\s*(?=")|:\s*")((?:(?!\\n|[{,]\s*"|:\s*").)*?)\b${EXIT_CODES[0]}\b(\D?)`,
    "gm",
  );
  return [...text.matchAll(around)].flatMap(([, start = "", words = "", next = ""]) => {
    const edge = start === "" ? "^" : start === "\\n" ? escapeRegExp(start) : "";
    const whole =
      words.length > MAX_LENGTH ? anyNumbers(words.slice(-MAX_LENGTH)) : edge + anyNumbers(words);
    const code = String.raw`${whole}-?[1-9]\d*`;
    if (words.length >= MIN_LENGTH) return code;
    // A bare number is told from output only by what follows it.
    return whole && /\S/.test(words + next) ? code + escapeRegExp(next.trim()) : [];
  });
}

/** How a result begins, up to a colon or to what may vary. */
function openingOf(text: string): string[] {
  const opening = /^[^:\n\d/]*:?/.exec(text)?.[0].slice(0, MAX_LENGTH) ?? "";
  return /\p{L}/u.test(opening) && opening.length >= MIN_LENGTH - 1
    ? [`(?<![^])${escapeRegExp(opening)}`]
    : [];
}

const linesIn = (text: string): string[] =>
  text
    .split("\n")
    .filter((line) => /\p{L}/u.test(line) && line.length <= MAX_LENGTH * 2)
    .map((line) => `^${anyNumbers(line)}$`);

/** Undefined when nothing sets the failures apart. */
export function failurePattern({ exits, refusals, successes }: Samples): string | undefined {
  const matches = (pattern: string, text: string): boolean => new RegExp(pattern, "m").test(text);
  const found: string[] = [];
  const tellApart = (failures: readonly string[], candidates: readonly string[]): void => {
    const pattern = [...found, ...candidates].find(
      (one) =>
        failures.every((text) => matches(one, text)) &&
        !successes.some((text) => matches(one, text)),
    );
    if (pattern) found.push(pattern);
  };
  const [exit] = exits;
  if (exit)
    tellApart(exits, [...flagsIn(exit), ...codesIn(exit), ...linesIn(exit), ...openingOf(exit)]);
  for (const { text, path } of refusals) {
    tellApart([text], [...flagsIn(text), ...openingOf(text.replace(path, "\n"))]);
  }
  return unique(found).join("|") || undefined;
}
