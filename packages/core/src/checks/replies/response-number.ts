import * as z from "zod";
import { isOneNumber, numbersIn } from "../../analysis/text/numbers.ts";
import { defineCheck, excerpt, failed, passed } from "../kit/check.ts";

/** A number this close to the right one is a rival answer, and no part of the working. */
const NEAR = 0.1;

export const responseNumber = defineCheck({
  type: "response_number",
  fields: { equals: z.number(), alone: z.boolean().optional() },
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
