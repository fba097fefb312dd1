/**
 * Proves a task's grader on this machine: its solution must score above an agent that does nothing. A grader that
 * cannot work here gives every agent a zero, and one that passes anything gives every agent a one.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import {
  orNothing,
  parseJson,
  releaseLock,
  sha256,
  takeLock,
  writeAtomically,
} from "@dhelix-e2e/base";
import { lastLines } from "@dhelix-e2e/sandbox";
import * as z from "zod";
import type { HarborTask } from "../domain/harbor-task.ts";
import { openTaskCache } from "./cache.ts";
import { solutionOf } from "./files.ts";
import { formatReward, mainReward, missedMinimum, taskReward } from "./rewards.ts";
import { describeExit, type Trial, type TrialSetting } from "./trial.ts";

const POLL_MS = 100;
const FULL_MARKS = 1;

const proofSchema = z.object({
  formatVersion: z.literal(1),
  /** The run that made it. */
  runId: z.string(),
  flaw: z.object({ kind: z.enum(["broken", "lenient"]), message: z.string() }).optional(),
  /** What the solution got in each step, if there is one. */
  solved: z.array(z.number()).optional(),
});

export type Proof = z.infer<typeof proofSchema>;

/** How far a solution, or doing nothing, came. */
export interface Outcome {
  rewards: number[];
  /** Why a step got no reward. */
  problem?: string;
  /** What may explain the first reward that fell short. */
  hint?: string;
}

export interface Prover {
  runId: string;
  /** Only the run that made a doubtful proof takes it on trust, and only until it is resumed. */
  isResumed: boolean;
  signal: AbortSignal;
  onProve(): void;
  /** Runs `work` in a new container. */
  tryOnce(name: string, work: (trial: Trial) => Promise<Outcome>): Promise<Outcome>;
}

async function play(task: HarborTask, trial: Trial, solves: boolean): Promise<Outcome> {
  const rewards: number[] = [];
  let hint: string | undefined;
  for (const step of task.steps) {
    const where = task.steps.length > 1 ? `in the step ${step.name}, ` : "";
    const unready = await trial.prepare(step);
    // A later step may rightly insist on the work of an earlier one.
    if (unready && !solves && rewards.length > 0) break;
    if (unready) return { rewards, problem: where + unready };
    const solved = solves ? await trial.solve(step) : undefined;
    const verified = await trial.verify(step);
    const printed = lastLines(verified.output, 8).trim();
    const said = [
      solved && solved.code !== 0 && `The solution ${describeExit(solved)}`,
      printed && `The verifier printed:\n${printed}`,
    ];
    const told = said.filter(Boolean).join("\n");
    if ("problem" in verified) {
      return { rewards, problem: `${where}the verifier ${verified.problem}`, hint: told };
    }
    const reward = mainReward(step, verified.rewards);
    rewards.push(reward);
    if (reward < FULL_MARKS) hint ??= told;
    const missed = step === task.steps.at(-1) ? undefined : missedMinimum(step, verified.rewards);
    if (missed) return { rewards, problem: solves ? where + missed : undefined, hint };
  }
  return { rewards, hint };
}

function broken(why: string, { hint }: Outcome): Proof["flaw"] {
  return { kind: "broken", message: `The task is broken here: ${why}${hint ? `\n${hint}` : ""}` };
}

/** `solved` is absent for a task that has no solution. */
export function flawOf(task: HarborTask, idle: Outcome, solved?: Outcome): Proof["flaw"] {
  if (solved?.problem) return broken(`with its own solution, ${solved.problem}`, solved);
  // Agents that fail would be left out, and those that pass would be counted.
  if (idle.problem) return broken(`when the agent does nothing, ${idle.problem}`, idle);
  const free = taskReward(task, idle.rewards);
  const earned = solved && taskReward(task, solved.rewards);
  if (free >= FULL_MARKS && free >= (earned ?? free)) {
    const message = `The task is broken: its grader is lenient, and gives ${formatReward(free)} to an agent that does nothing.`;
    return { kind: "lenient", message };
  }
  if (solved === undefined || earned === undefined) return undefined;
  if (earned <= free) {
    const why = `its own solution gets ${formatReward(earned)}, and doing nothing gets ${formatReward(free)}.`;
    return broken(why, solved);
  }
  const failed = solved.rewards.findIndex(
    (reward, at) => reward < FULL_MARKS && reward <= (idle.rewards[at] ?? 0),
  );
  if (failed < 0 || task.strategy === "final") return undefined;
  const why = `in the step ${task.steps[failed]?.name}, its own solution gets no more than doing nothing.`;
  return broken(why, solved);
}

async function prove(task: HarborTask, { runId, onProve, tryOnce }: Prover): Promise<Proof> {
  onProve();
  const isSolvable = task.steps.every((step) => solutionOf(task, step));
  const solved = isSolvable
    ? await tryOnce("solution", (trial) => play(task, trial, true))
    : undefined;
  const idle = solved?.problem ? solved : await tryOnce("idle", (one) => play(task, one, false));
  return { formatVersion: 1, runId, flaw: flawOf(task, idle, solved), solved: solved?.rewards };
}

/** A flaw, or a solution that fell short and so lowers the pass mark, may have been the machine's doing. */
function isDoubtful(task: HarborTask, { flaw, solved }: Proof): boolean {
  return flaw !== undefined || (solved !== undefined && taskReward(task, solved) < FULL_MARKS);
}

/** Sessions that need the same proof wait for the one that is making it, in whichever process. */
export async function proofOf(setting: TrialSetting, prover: Prover): Promise<Proof> {
  const { task, image, network, variables } = setting;
  const key = sha256(JSON.stringify([image.digest, network, Object.keys(variables).sort()]));
  const folder = join(openTaskCache(task), `proof-${key.slice(0, 16)}`);
  const path = join(folder, "proof.json");
  const kept = (): Proof | undefined => {
    const text = orNothing(() => readFileSync(path, "utf8")) ?? "";
    const proof = proofSchema.safeParse(parseJson(text)).data;
    const isCurrent = proof?.runId === prover.runId && !prover.isResumed;
    return proof && isDoubtful(task, proof) && !isCurrent ? undefined : proof;
  };
  const known = kept();
  if (known) return known;
  while (!takeLock(folder)) await delay(POLL_MS, undefined, { signal: prover.signal });
  try {
    const proof = kept() ?? (await prove(task, prover));
    writeAtomically(path, JSON.stringify(proof));
    return proof;
  } finally {
    releaseLock(folder);
  }
}

/** What the solution gets, since a verifier may count up to 100, or down from 0. */
export function passMark({ solved }: Proof, step: number): number {
  return solved?.[step] ?? FULL_MARKS;
}

/** What a reader must know of a proof that found no flaw. */
export function caveatOf(task: HarborTask, { solved }: Proof): string | undefined {
  if (!solved) return "The task has no solution, so nothing shows that its grader can be passed.";
  const earned = taskReward(task, solved);
  if (earned >= FULL_MARKS) return undefined;
  return `The task's own solution gets only ${formatReward(earned)} here, so as much counts as a pass.`;
}
