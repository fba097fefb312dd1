/** Makes the same seeded calls of the agent's code and of the suite's own solution, and compares the answers. */

import { sha256 } from "@dhelix-e2e/base";
import { nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import { expand } from "@dhelix-e2e/core";
import { type CheckContext, defineCheck, failed, unverified } from "@dhelix-e2e/core/checks";
import { solutionOf } from "@dhelix-e2e/core/toolchains";
import * as z from "zod";
import { type Answer, type Call, type Expected, makeCalls } from "./make-calls.ts";
import { callAgentsCode, judgeCase, NO_NODE, type Trial, tally } from "./trials.ts";

const DEFAULT_COUNT = 20;
const MAX_SOLUTIONS_KEPT = 64;

const template = z.strictObject({
  call: nonEmptyText.describe(
    'A JavaScript expression over the module\'s exports, in which each `<name>` becomes one of the suite\'s `inputs`. `node("cli.js", "a")` runs a program, and gives its `code`, `stdout` and `stderr`.',
  ),
  count: z
    .int()
    .min(1)
    .max(1000)
    .optional()
    .describe(
      "In up to how many ways the call is expanded, the same on every run. The default is 20.",
    ),
  says: z
    .array(nonEmptyText)
    .min(1)
    .optional()
    .describe("Where the solution throws with one of these phrases, so must the code."),
});
const fields = {
  module: workspacePath.optional().describe("The JavaScript module to call."),
  calls: z
    .array(z.union([nonEmptyText, template]))
    .default([])
    .describe("The calls that this turn adds."),
};
const specSchema = z.object(fields);

interface HiddenCall extends Call {
  says: string[];
  /** The turn that it is from. The final checks count as one more. */
  from: number;
}

export function templatesOf(spec: unknown): (z.infer<typeof template> & { module?: string })[] {
  const { module, calls } = specSchema.parse(spec);
  return calls.map((one) => (typeof one === "string" ? { module, call: one } : { module, ...one }));
}

/** Those of every turn so far, in order, so that a test keeps its index from turn to turn. */
function callsSoFar({ suite, turn }: CheckContext): HiddenCall[] {
  const lists = [...suite.turns, suite].slice(0, turn === undefined ? undefined : turn + 1);
  return lists.flatMap(({ checks }, from) =>
    checks
      .filter(({ type }) => type === "hidden_tests")
      .flatMap(templatesOf)
      .flatMap(({ module, call: text, count = DEFAULT_COUNT, says = [] }) =>
        expand(text, suite.inputs ?? {}, count).map((call) => ({ module, call, says, from })),
      ),
  );
}

/** Every session of a suite asks its solution the same questions. */
const solutionAnswers = new Map<string, Answer[]>();

async function callSolution(calls: readonly Call[], context: CheckContext): Promise<Answer[]> {
  const { suite, turn = suite.turns.length - 1, limits } = context;
  const script = suite.solution?.slice(0, turn + 1);
  const files = solutionOf({ startingFiles: suite.startingFiles, script });
  const key = sha256(JSON.stringify([files, calls.map(({ module, call }) => [module, call])]));
  const answers =
    solutionAnswers.get(key) ??
    (await context.withFiles(files, (scratch) =>
      makeCalls(calls, scratch, limits.commandTimeoutMs),
    ));
  if (solutionAnswers.size >= MAX_SOLUTIONS_KEPT) solutionAnswers.clear();
  if (answers.every(({ kind }) => kind !== "broken")) solutionAnswers.set(key, answers);
  return answers;
}

function expectationOf(answer: Answer | undefined, { call, says }: HiddenCall): Expected {
  if (answer?.kind === "value") return answer;
  if (answer?.kind !== "thrown") {
    throw new Error(`The suite's solution cannot answer ${call}: ${answer?.text}`);
  }
  const message = answer.text.toLowerCase();
  return { kind: "thrown", saying: says.find((part) => message.includes(part.toLowerCase())) };
}

/** One run serves every check of the turn. */
function hiddenTrials(context: CheckContext): Promise<Trial[]> {
  return context.shared("hidden tests", async () => {
    const calls = callsSoFar(context);
    if (calls.length === 0) return [];
    const [right, given] = await Promise.allSettled([
      callSolution(calls, context),
      callAgentsCode(calls, context),
    ]);
    if (right.status === "rejected") throw right.reason;
    if (given.status === "rejected") throw given.reason;
    return calls.flatMap((one, at) => {
      const answer = given.value[at];
      const turn = one.from === (context.turn ?? context.suite.turns.length) ? undefined : one.from;
      const expected = expectationOf(right.value[at], one);
      return answer ? judgeCase({ ...one, turn, expected }, answer, context) : [];
    });
  });
}

export const hiddenTests = defineCheck({
  type: "hidden_tests",
  description:
    "The code answers seeded calls as the suite's `solution` does, and throws where it throws. The calls of all earlier turns are made again, for at most 60 s in all.",
  alwaysRegraded: true,
  filesOnly: true,
  fields,
  async run(_spec, context) {
    if (!context.hasProgram("node")) return unverified(NO_NODE);
    const trials = await hiddenTrials(context);
    if (trials.length === 0) return failed("there is no call to make, in this turn or before it");
    const outcome = tally(trials, "hidden tests");
    // One character for each test keeps the log small.
    const results = trials.map(({ problem }) => (problem === undefined ? "." : "x")).join("");
    if (outcome.verdict === "passed") return outcome;
    const message = `${outcome.data?.held} of ${trials.length} hidden tests hold: ${outcome.message}`;
    return failed(message, { ...outcome.data, results });
  },
});

/** The hidden tests of earlier turns that held in their own turn, as they fare now. */
export async function earlierHiddenTests(context: CheckContext): Promise<Trial[]> {
  const trials = await hiddenTrials(context);
  const earlier = context.turns.slice(0, -1);
  return trials.filter(({ turn = earlier.length }, at) => {
    const then = earlier[turn]?.checks.find(({ type }) => type === "hidden_tests");
    return then?.verdict === "passed" || String(then?.data?.results)[at] === ".";
  });
}
