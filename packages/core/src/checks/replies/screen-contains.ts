import { nonEmptyText } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { isMatch, patternField } from "../../analysis/text/pattern.ts";
import { findPhrase } from "../../analysis/text/phrases.ts";
import { defineCheck, excerpt, failed, passed } from "../kit/check.ts";

const phrases = z.array(nonEmptyText).min(1).optional();

/** Text as it reads, wherever the terminal broke its lines or drew a box around it. */
function flowed(text: string): string {
  return text
    .normalize("NFC")
    .replace(/[\s\u2500-\u257f]+/g, " ")
    .trim();
}

const quoted = (list: readonly string[]): string => list.map((one) => excerpt(one)).join(", ");

export const screenContains = defineCheck({
  type: "screen_contains",
  fields: { all: phrases, any: phrases, none: phrases, pattern: patternField.optional() },
  problem: ({ all, any, pattern }) =>
    all || any || pattern ? undefined : 'needs "all", "any" or "pattern"',
  run({ all = [], any, none = [], pattern }, { turns }) {
    const screen = turns.at(-1)?.screen;
    if (screen === undefined) return failed("there is no screen: the agent ran in no terminal");
    // That a prompt was echoed shows nothing.
    const shown = turns.reduce(
      (text, { prompt }) => text.replace(flowed(prompt), " "),
      flowed(screen),
    );
    const isShown = (phrase: string): boolean => findPhrase(shown, flowed(phrase)).length > 0;
    const where = `on the screen after turn ${turns.at(-1)?.index}`;
    const data = { output: screen };
    const missing = all.filter((phrase) => !isShown(phrase));
    const unwanted = none.filter(isShown);
    if (missing.length > 0) return failed(`expected ${quoted(missing)} ${where}`, data);
    if (any && !any.some(isShown)) return failed(`expected one of ${quoted(any)} ${where}`, data);
    if (unwanted.length > 0) return failed(`expected no ${quoted(unwanted)} ${where}`, data);
    const found = quoted([...all, ...(any ?? []).filter(isShown)]);
    if (pattern === undefined) return passed(`the screen shows ${found}`);
    return isMatch(pattern, screen)
      ? passed(`the screen matches /${pattern}/`)
      : failed(`expected /${pattern}/ ${where}`, data);
  },
});
