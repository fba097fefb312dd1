import { nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import { type CheckContext, defineCheck, unverified } from "@dhelix-e2e/core/checks";
import * as z from "zod";
import type { Expected } from "./make-calls.ts";
import { type Case, NO_NODE, type Trial, tally, tryCases } from "./trials.ts";

const example = z
  .strictObject({
    call: nonEmptyText.describe("A JavaScript expression over the module's exports."),
    equals: z.json().optional().describe("The value that it must give. Give this or `throws`."),
    throws: z
      .union([z.literal(true), nonEmptyText])
      .optional()
      .describe("It must throw. A text must be part of the message."),
  })
  .refine(
    ({ equals, throws }) => (equals === undefined) !== (throws === undefined),
    'needs either "equals" or "throws"',
  );
const fields = {
  module: workspacePath.describe("The JavaScript module to call."),
  cases: z.array(example).min(1).describe("The calls, and what each must give."),
};
const specSchema = z.object(fields);

function casesOf({ module, cases }: z.infer<typeof specSchema>, turn?: number): Case[] {
  return cases.map(({ call, equals, throws }) => {
    const saying = throws === true ? undefined : throws;
    const expected: Expected = throws
      ? { kind: "thrown", saying }
      : { kind: "value", value: equals };
    return { module, call, expected, turn };
  });
}

export const examples = defineCheck({
  type: "examples",
  description:
    "Calls of the agent's code give the stated answers. Node runs them on a copy, for at most 60 s in all.",
  filesOnly: true,
  fields,
  async run(spec, context) {
    if (!context.hasProgram("node")) return unverified(NO_NODE);
    const trials = await tryCases(casesOf(spec), context);
    const outcome = tally(trials, "examples");
    const broken = trials.filter(({ problem }) => problem).map(({ call }) => call);
    return { ...outcome, data: { ...outcome.data, broken } };
  },
});

/** Tries again the examples that held in earlier turns. */
export async function earlierExamples(context: CheckContext): Promise<Trial[]> {
  const earlier = context.turns.slice(0, -1).flatMap(({ index, checks }) => {
    const neverHeld = checks.flatMap(({ type, data }) =>
      type === "examples" ? ((data?.broken as string[]) ?? []) : [],
    );
    return (context.suite.turns[index]?.checks ?? [])
      .filter(({ type }) => type === "examples")
      .flatMap((spec) => casesOf(specSchema.parse(spec), index))
      .filter(({ call }) => !neverHeld.includes(call));
  });
  return earlier.length > 0 ? tryCases(earlier, context) : [];
}
