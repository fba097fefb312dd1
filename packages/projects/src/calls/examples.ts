import { nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import { type CheckContext, defineCheck, unverified } from "@dhelix-e2e/core/checks";
import * as z from "zod";
import type { Expected } from "./make-calls.ts";
import { NO_NODE, type Trial, tally, tryCases } from "./trials.ts";

const example = z
  .strictObject({
    call: nonEmptyText,
    equals: z.json().optional(),
    throws: z.union([z.literal(true), nonEmptyText]).optional(),
  })
  .refine(
    ({ equals, throws }) => (equals === undefined) !== (throws === undefined),
    'needs either "equals" or "throws"',
  );
const fields = { module: workspacePath, cases: z.array(example).min(1) };
const specSchema = z.object(fields);

function expectationOf({ equals, throws }: z.infer<typeof example>): Expected {
  if (throws === undefined) return { kind: "value", value: equals };
  return { kind: "thrown", saying: throws === true ? undefined : throws };
}

export const examples = defineCheck({
  type: "examples",
  filesOnly: true,
  fields,
  async run({ module, cases }, context) {
    if (!context.hasProgram("node")) return unverified(NO_NODE);
    const trials = await tryCases(
      cases.map((one) => ({ module, call: one.call, expected: expectationOf(one) })),
      context,
    );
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
    const specs = (context.suite.turns[index]?.checks ?? [])
      .filter(({ type }) => type === "examples")
      .map((spec) => specSchema.parse(spec));
    return specs.flatMap(({ module, cases }) =>
      cases
        .filter(({ call }) => !neverHeld.includes(call))
        .map((one) => ({ module, call: one.call, expected: expectationOf(one), turn: index })),
    );
  });
  return earlier.length > 0 ? tryCases(earlier, context) : [];
}
