/** Finds the texts by which a kind of request can be known again, in whatever language. */

import { contentOf, MIN_TELLING_LENGTH, type ModelRequest, questionOf } from "@dhelix-e2e/fixtures";

const MAX_MARK_LENGTH = 100;
/** Numbers, paths and the syntax of a quoted transcript change from one request to the next. */
const UNSTEADY = /\S*\/\S*|\\n|[\d\n"\\{}[\]<>]+/;

export const wholeText = ({ items }: ModelRequest): string => items.map(contentOf).join("\n");

export function systemTextOf({ items: [first] }: ModelRequest): string {
  return first?.kind === "system" ? first.text : "";
}

/** The longest steady piece of `text` that is in none of the `others`. `planted` are the experiment's own words. */
export function ownPiece(
  text: string,
  others: readonly string[],
  planted: readonly string[],
): string | undefined {
  const own = planted.reduce((rest, words) => rest.replaceAll(words, "\n"), text);
  const pieces = new Set(own.split(UNSTEADY).map((piece) => piece.trim()));
  return [...pieces]
    .sort((a, b) => b.length - a.length)
    .map((piece) => [...piece].slice(0, MAX_MARK_LENGTH).join(""))
    .filter((piece) => piece.length >= MIN_TELLING_LENGTH && /\p{L}/u.test(piece))
    .find((piece) => !others.some((other) => other.includes(piece)));
}

/** A mark is looked for in the newest question and in the system prompt, so it comes from one of those. */
export function markOf(
  request: ModelRequest,
  others: readonly ModelRequest[],
  planted: readonly string[],
): string | undefined {
  const text = `${questionOf(request)}\n${systemTextOf(request)}`;
  return ownPiece(text, others.map(wholeText), planted);
}
