import type { CheckOutcome } from "@dhelix-e2e/core";
import { type CheckContext, cutTo, failed, firstFew, passed } from "@dhelix-e2e/core/checks";
import { type Answer, type Call, type Expected, makeCalls, mismatch } from "./make-calls.ts";

export const NO_NODE = "node is not on PATH, so the code cannot be called";

const MAX_CALL_LENGTH = 400;

export interface Case extends Call {
  expected: Expected;
  /** The earlier turn that it is from. */
  turn?: number;
}

export interface Trial extends Case {
  /** Absent when it held. */
  problem?: string;
}

export function callAgentsCode(calls: readonly Call[], context: CheckContext): Promise<Answer[]> {
  return context.withScratch((copy) => makeCalls(calls, copy, context.limits.commandTimeoutMs));
}

export function judgeCase(one: Case, answer: Answer, { files }: CheckContext): Trial {
  const isMissing = one.module !== undefined && !files.exists(one.module);
  const problem = isMissing ? "run, but there is no such file" : mismatch(one.expected, answer);
  return { ...one, problem };
}

export async function tryCases(cases: readonly Case[], context: CheckContext): Promise<Trial[]> {
  const answers = await callAgentsCode(cases, context);
  return answers.flatMap((answer, at) => (cases[at] ? judgeCase(cases[at], answer, context) : []));
}

function describe({ call, module, turn, problem }: Trial): string {
  const words = cutTo(MAX_CALL_LENGTH, call);
  const from = turn === undefined ? "" : `, from turn ${turn},`;
  return `expected ${words}${module ? ` of ${module}` : ""}${from} to ${problem}`;
}

/** The shortest calls that failed are named, as they are the easiest to read. */
export function tally(trials: readonly Trial[], what: string): CheckOutcome {
  const broken = trials.filter(({ problem }) => problem !== undefined);
  const data = { held: trials.length - broken.length, of: trials.length };
  if (broken.length === 0) return passed(`${data.held} of ${data.of} ${what} hold`, data);
  const shortestFirst = broken.toSorted((a, b) => a.call.length - b.call.length);
  return failed(firstFew(shortestFirst.map(describe)), data);
}
