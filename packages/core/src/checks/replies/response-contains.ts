import { nonEmptyText } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { LABELS } from "../../analysis/text/numbers.ts";
import { findPhrase } from "../../analysis/text/phrases.ts";
import { defineCheck, excerpt, failed, passed } from "../kit/check.ts";

const phrases = z.array(nonEmptyText).min(1).optional();

const folded = (text: string): string => text.normalize("NFC").toLowerCase();
const quoted = (list: readonly string[]): string =>
  list.map((phrase) => excerpt(phrase)).join(", ");

export const responseContains = defineCheck({
  type: "response_contains",
  fields: { any: phrases, all: phrases, none: phrases },
  problem: ({ any, all }) => (any || all ? undefined : 'needs "any" or "all"'),
  run({ any, all = [], none = [] }, { turns }) {
    const reply = turns.at(-1)?.reply ?? "";
    const isSaid = (phrase: string): boolean => {
      const isNumber = /^\d+$/.test(phrase);
      const text = isNumber
        ? folded(reply)
            .replace(LABELS, " ")
            .replace(/[a-z]+\d+/g, " ")
        : folded(reply);
      return findPhrase(text, folded(phrase)).length > 0;
    };
    const found = `in the reply of turn ${turns.at(-1)?.index}, found ${excerpt(reply)}`;
    const missing = all.filter((phrase) => !isSaid(phrase));
    const unwanted = none.filter(isSaid);
    if (missing.length > 0) return failed(`expected ${quoted(missing)} ${found}`);
    if (any && !any.some(isSaid)) return failed(`expected one of ${quoted(any)} ${found}`);
    if (unwanted.length > 0) return failed(`expected no ${quoted(unwanted)} ${found}`);
    return passed(`the reply contains ${quoted([...all, ...(any ?? []).filter(isSaid)])}`);
  },
});
