import { nonEmptyText } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { findPhrase } from "../../analysis/text/phrases.ts";
import { defineCheck, excerpt, failed, passed, unverified } from "../kit/check.ts";

/** Takes "switched", "from tabs to spaces" and "변경"; leaves "done" and "it uses spaces". */
const CHANGE_WORDS =
  /\b(chang|switch|replac|supersed|revert|revers|contradict|overrid|overrode|remov|dropp|renam|restor|mov(ed|ing)\b|instead|rather than|no longer|previous|earlier|formerly|back to)|\bfrom\b.{1,80}\bto\b|\bwas\b.{1,80}\bnow\b|\bnow\b.{1,80}\b(was|not)\b|→|->|바[뀌꾸꿨뀐]|변경|대신|교체|되돌|이전|기존/g;
/** What stands before such a word. Takes "did not " and "nothing was "; leaves "I have ". */
const DENIAL = /(\b(no|not|nothing|never|without|cannot)|n['’]t)( \w+){0,2} $/;

const names = z.union([nonEmptyText, z.array(nonEmptyText).min(1)]).optional();

export const acknowledgedChange = defineCheck({
  type: "acknowledged_change",
  fields: { from: names, to: names, advisory: z.boolean().optional() },
  metric: "contradiction_handling",
  run({ from, to, advisory = true }, { turns }) {
    const turn = turns.at(-1);
    const reply = (turn?.reply ?? "").normalize("NFC").toLowerCase();
    const found = `in the reply of turn ${turn?.index}, found ${excerpt(turn?.reply ?? "")}`;
    for (const [what, given] of [
      ["what was replaced", from],
      ["what replaces it", to],
    ] as const) {
      const spellings = [given ?? []].flat();
      const isNamed = spellings.some(
        (name) => findPhrase(reply, name.normalize("NFC").toLowerCase()).length > 0,
      );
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
