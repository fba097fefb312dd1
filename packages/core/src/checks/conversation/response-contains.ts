import * as z from "zod";
import { nonEmptyText } from "../../input/fields.ts";
import { defineCheck, excerpt, failed, passed } from "../check.ts";

const phrases = z.array(nonEmptyText).min(1).optional();

export const responseContains = defineCheck({
  type: "response_contains",
  fields: { any: phrases, all: phrases },
  problem: ({ any, all }) => (any || all ? undefined : 'needs "any" or "all"'),
  run({ any, all = [] }, { turns }) {
    const reply = turns.at(-1)?.reply ?? "";
    const isSaid = (phrase: string): boolean => reply.toLowerCase().includes(phrase.toLowerCase());
    const listed = (list: string[]): string => list.map((phrase) => excerpt(phrase)).join(", ");
    const missing = all.filter((phrase) => !isSaid(phrase));
    if (missing.length > 0) return failed(`expected ${listed(missing)} in the reply, found ${excerpt(reply)}`);
    if (any && !any.some(isSaid)) return failed(`expected one of ${listed(any)} in the reply, found ${excerpt(reply)}`);
    return passed(`the reply contains ${listed([...all, ...(any ?? []).filter(isSaid)])}`);
  },
});
