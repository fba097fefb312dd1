/** Makes the same seeded calls of the agent's code and of the suite's own solution, and compares the answers. */

import { sha256 } from "@dhelix-e2e/base";
import { nonEmptyText, offerChoices, type Problem, workspacePath } from "@dhelix-e2e/base/input";
import { comesToAnEnd, expand, type Inputs, namesIn, type SuiteDraft } from "@dhelix-e2e/core";
import { type CheckContext, defineCheck, failed, unverified } from "@dhelix-e2e/core/checks";
import { solutionOf } from "@dhelix-e2e/core/toolchains";
import * as z from "zod";
import type { Answer, Call } from "./call.ts";
import { type Expected, makeCalls } from "./make-calls.ts";
import { callAgentsCode, judgeCase, NO_NODE, type Trial, tally } from "./trials.ts";

function* unknownNames(
  texts: readonly string[],
  inputs: Inputs,
  path: Problem["path"],
): Generator<Problem> {
  const known = Object.keys(inputs);
  for (const name of new Set(texts.flatMap(namesIn))) {
    if (known.includes(name)) continue;
    const fix = known.length > 0 ? offerChoices(name, known) : 'Declare it under "inputs".';
    yield { path, message: `uses <${name}>, which is no input. ${fix}` };
  }
}

/** A misspelt input would reach both sides as it stands, and they would agree on it. */
export function* hiddenTestProblems({
  solution,
  inputs = {},
  turns,
  checks,
}: SuiteDraft): Generator<Problem> {
  for (const [name, choices] of Object.entries(inputs)) {
    const path = ["inputs", name];
    if (Array.isArray(choices)) yield* unknownNames(choices, inputs, path);
    if (!comesToAnEnd(name, inputs)) {
      yield { path, message: "never ends. Put a choice that does not lead back to it first." };
    }
  }
  const placed = [
    ...turns.flatMap((turn, index) =>
      turn.checks.map((spec, at) => ({ spec, path: ["turns", index, "checks", at] })),
    ),
    ...checks.map((spec, at) => ({ spec, path: ["checks", at] })),
  ];
  for (const { spec, path } of placed.filter((one) => one.spec.type === "hidden_tests")) {
    if (solution === undefined) {
      yield {
        path,
        message: 'needs the suite\'s "solution": a script whose writes and edits solve it',
      };
    }
    yield* unknownNames(
      templatesOf(spec).map(({ call }) => call),
      inputs,
      path,
    );
  }
}

const DEFAULT_COUNT = 20;
const MAX_SOLUTIONS_KEPT = 64;

const template = z.strictObject({
  call: nonEmptyText,
  count: z.int().min(1).max(1000).optional(),
  says: z.array(nonEmptyText).min(1).optional(),
});
const fields = {
  module: workspacePath.optional(),
  calls: z.array(z.union([nonEmptyText, template])).default([]),
};
const specSchema = z.object(fields);

interface HiddenCall extends Call {
  says: string[];
  /** Undefined for one of the checks after the last turn. */
  from: number | undefined;
}

function templatesOf(spec: unknown): (z.infer<typeof template> & { module?: string })[] {
  const { module, calls } = specSchema.parse(spec);
  return calls.map((one) => (typeof one === "string" ? { module, call: one } : { module, ...one }));
}

/** Those of every turn so far, in order, so that a test keeps its index from turn to turn. */
function callsSoFar({ suite, turn }: CheckContext): HiddenCall[] {
  const turns = suite.turns.slice(0, turn === undefined ? undefined : turn + 1);
  const lists = [
    ...turns.map(({ checks }, from) => ({ checks, from })),
    ...(turn === undefined ? [{ checks: suite.checks, from: undefined }] : []),
  ];
  return lists.flatMap(({ checks, from }) =>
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
      const turn = one.from === context.turn ? undefined : one.from;
      const expected = expectationOf(right.value[at], one);
      return answer ? judgeCase({ ...one, turn, expected }, answer, context) : [];
    });
  });
}

export const hiddenTests = defineCheck({
  type: "hidden_tests",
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
  return trials.filter(({ turn = context.turns.length }, at) => {
    const then = context.turns
      .slice(0, -1)
      [turn]?.checks.find(({ type }) => type === "hidden_tests");
    return then?.verdict === "passed" || String(then?.data?.results)[at] === ".";
  });
}
