/** Checks of the phrases that the user is shown. */
import type { JsonObject } from "@dhelix-e2e/base";
import { nonEmptyText } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { LABELS } from "../../analysis/text/numbers.ts";
import { isMatch, patternField } from "../../analysis/text/pattern.ts";
import { findPhrase } from "../../analysis/text/phrases.ts";
import type { CheckOutcome } from "../../domain/check-result.ts";
import { defineCheck, excerpt, failed, passed } from "../kit/check.ts";
import { quoted, type Wanted } from "../requests/wanted-text.ts";

const phrases = z.array(nonEmptyText).min(1).optional();
const phraseFields = { any: phrases, all: phrases, none: phrases };

const folded = (text: string): string => text.normalize("NFC").toLowerCase();

/** `where` ends the message of a failure, and `holds` begins that of a pass. */
function judgePhrases(
  { any, all = [], none = [] }: Wanted,
  isThere: (phrase: string) => boolean,
  { where, holds, data }: { where: string; holds: string; data?: JsonObject },
): CheckOutcome {
  const missing = all.filter((phrase) => !isThere(phrase));
  const unwanted = none.filter(isThere);
  if (missing.length > 0) return failed(`expected ${quoted(missing)} ${where}`, data);
  if (any && !any.some(isThere)) return failed(`expected one of ${quoted(any)} ${where}`, data);
  if (unwanted.length > 0) return failed(`expected no ${quoted(unwanted)} ${where}`, data);
  return passed(`${holds} ${quoted([...all, ...(any ?? []).filter(isThere)])}`);
}

export const responseContains = defineCheck({
  type: "response_contains",
  fields: phraseFields,
  problem: ({ any, all }) => (any || all ? undefined : 'needs "any" or "all"'),
  run(spec, { turns }) {
    const reply = turns.at(-1)?.reply ?? "";
    const text = folded(reply);
    const withoutLabels = text.replace(LABELS, " ").replace(/[a-z]+\d+/g, " ");
    const isSaid = (phrase: string): boolean =>
      findPhrase(/^\d+$/.test(phrase) ? withoutLabels : text, folded(phrase)).length > 0;
    const where = `in the reply of turn ${turns.at(-1)?.index}, found ${excerpt(reply)}`;
    return judgePhrases(spec, isSaid, { where, holds: "the reply contains" });
  },
});

/** Text as it reads, wherever the terminal broke its lines or drew a box around it. */
function flowed(text: string): string {
  return text
    .normalize("NFC")
    .replace(/[\s\u2500-\u257f]+/g, " ")
    .trim();
}

export const screenContains = defineCheck({
  type: "screen_contains",
  fields: { ...phraseFields, pattern: patternField.optional() },
  problem: ({ all, any, pattern }) =>
    all || any || pattern ? undefined : 'needs "all", "any" or "pattern"',
  run({ pattern, ...spec }, { turns }) {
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
    const outcome = judgePhrases(spec, isShown, { where, holds: "the screen shows", data });
    if (pattern === undefined || outcome.verdict === "failed") return outcome;
    return isMatch(pattern, screen)
      ? passed(`the screen matches /${pattern}/`)
      : failed(`expected /${pattern}/ ${where}`, data);
  },
});
