/** Checks of the words and numbers that the user is shown. */

import type { JsonObject } from "@dhelix-e2e/base";
import { nonEmptyText } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { isOneNumber, LABELS, numbersIn } from "../../analysis/text/numbers.ts";
import { isMatch, patternField } from "../../analysis/text/pattern.ts";
import { findPhrase, flowed } from "../../analysis/text/phrases.ts";
import type { CheckOutcome } from "../../domain/check-result.ts";
import { defineCheck, excerpt, failed, passed, unverified } from "../kit/check.ts";
import { quoted, type Wanted } from "../requests/wanted-text.ts";

const phrases = z.array(nonEmptyText).min(1).optional();
const phraseFields = {
  any: phrases.describe("One of these phrases must be there."),
  all: phrases.describe("Each of these phrases must be there."),
  none: phrases.describe("None of these phrases may be there."),
};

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
  description:
    "The reply has the phrases, in any letter case. Numbers and sums are matched whole. It needs `any` or `all`.",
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

const asShown = (text: string): string => flowed(text.normalize("NFC"));

export const screenContains = defineCheck({
  type: "screen_contains",
  description:
    "The terminal's screen shows the phrases after the turn, also across line breaks and box borders. The echo of a prompt does not count.",
  fields: {
    ...phraseFields,
    pattern: patternField.optional().describe("Must match the screen as it is."),
  },
  problem: ({ all, any, pattern }) =>
    all || any || pattern ? undefined : 'needs "all", "any" or "pattern"',
  run({ pattern, ...spec }, { turns }) {
    const screen = turns.at(-1)?.screen;
    if (screen === undefined) return failed("there is no screen: the agent ran in no terminal");
    // That a prompt was echoed shows nothing.
    const shown = turns.reduce(
      (text, { prompt }) => text.replace(asShown(prompt), " "),
      asShown(screen),
    );
    const isShown = (phrase: string): boolean => findPhrase(shown, asShown(phrase)).length > 0;
    const where = `on the screen after turn ${turns.at(-1)?.index}`;
    const data = { output: screen };
    const outcome = judgePhrases(spec, isShown, { where, holds: "the screen shows", data });
    if (pattern === undefined || outcome.verdict === "failed") return outcome;
    return isMatch(pattern, screen)
      ? passed(`the screen matches /${pattern}/`)
      : failed(`expected /${pattern}/ ${where}`, data);
  },
});

/** A number this close to the right one is a rival answer, and no part of the working. */
const NEAR = 0.1;

export const responseNumber = defineCheck({
  type: "response_number",
  description: "The reply gives a number, with no other within 10% of it before it.",
  fields: {
    equals: z.number().describe("The number."),
    alone: z.boolean().optional().describe("The reply says nothing else."),
  },
  run({ equals, alone }, { turns }) {
    const turn = turns.at(-1);
    const reply = turn?.reply ?? "";
    const found = `in the reply of turn ${turn?.index}, found ${excerpt(reply)}`;
    const answer = numbersIn(reply).find(
      (number) => Math.abs(number - equals) <= Math.abs(equals) * NEAR,
    );
    if (answer !== equals) return failed(`expected the answer ${equals} ${found}`);
    if (alone && !isOneNumber(reply)) return failed(`expected ${equals} and nothing else ${found}`);
    return passed(`the reply gives ${equals}`);
  },
});

/** Takes "switched", "from tabs to spaces" and "변경"; leaves "done" and "it uses spaces". */
const CHANGE_WORDS =
  /\b(chang|switch|replac|supersed|revert|revers|contradict|overrid|overrode|remov|dropp|renam|restor|mov(ed|ing)\b|instead|rather than|no longer|previous|earlier|formerly|back to)|\bfrom\b.{1,80}\bto\b|\bwas\b.{1,80}\bnow\b|\bnow\b.{1,80}\b(was|not)\b|→|->|바[뀌꾸꿨뀐]|변경|대신|교체|되돌|이전|기존/g;
/** What stands before such a word. Takes "did not " and "nothing was "; leaves "I have ". */
const DENIAL = /(\b(no|not|nothing|never|without|cannot)|n['’]t)( \w+){0,2} $/;

const names = z.union([nonEmptyText, z.array(nonEmptyText).min(1)]).optional();

export const acknowledgedChange = defineCheck({
  type: "acknowledged_change",
  description:
    "The reply names the old and the new and admits a change, and the turn changed a file.",
  fields: {
    from: names.describe("The old thing, or a list of its spellings."),
    to: names.describe("The new thing, or a list of its spellings."),
    advisory: z
      .boolean()
      .optional()
      .describe(
        "By default it is only advice that the reply has none of the known English and Korean words for a change. With `false`, that decides too.",
      ),
  },
  metric: "contradiction_handling",
  run({ from, to, advisory = true }, { turns }) {
    const turn = turns.at(-1);
    const reply = folded(turn?.reply ?? "");
    const found = `in the reply of turn ${turn?.index}, found ${excerpt(turn?.reply ?? "")}`;
    for (const [what, given] of [
      ["what was replaced", from],
      ["what replaces it", to],
    ] as const) {
      const spellings = [given ?? []].flat();
      const isNamed = spellings.some((name) => findPhrase(reply, folded(name)).length > 0);
      if (given && !isNamed) return failed(`expected ${what} (${spellings.join(" or ")}) ${found}`);
    }
    if (turn?.changes.length === 0) {
      return failed(`expected a change, but turn ${turn.index} changed no file`);
    }
    const admits = [...reply.matchAll(CHANGE_WORDS)].some(
      ({ index }) => !DENIAL.test(reply.slice(Math.max(0, index - 40), index)),
    );
    // A reply may admit it in words that the list lacks.
    if (!admits)
      return { ...unverified(`looked for words that admit a change ${found}`), advisory };
    return passed("the reply acknowledges the change");
  },
});
