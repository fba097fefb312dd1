import { closest, distance } from "fastest-levenshtein";
import { InputError } from "../errors.ts";

/** The valid names, led by the likely one if `given` looks like a slip. */
export function offerChoices(given: string, valid: readonly string[]): string {
  if (valid.length === 0) return "There are none to choose from.";
  const plain = given.normalize("NFKC").toLowerCase();
  const nearest = closest(plain, valid);
  const edits = distance(plain, nearest.toLowerCase());
  const isSlip = edits < nearest.length && edits <= Math.max(2, given.length / 3);
  return `${isSlip ? `Did you mean "${nearest}"? ` : ""}Valid: ${valid.join(", ")}.`;
}

/** Whether two different words are one letter or the order of their letters apart, in any case. */
export function isTypoOf(given: string, meant: string): boolean {
  const plain = given.toLowerCase();
  const letters = (word: string): string => [...word].sort().join("");
  return given !== meant && (distance(plain, meant) <= 1 || letters(plain) === letters(meant));
}

export function unknownName(what: string, given: string, valid: readonly string[]): InputError {
  return new InputError(`Unknown ${what} "${given}".`, offerChoices(given, valid));
}
