/** What a verifier left behind, and what a task's steps come to. */
import { isObject, parseJson, sum } from "@dhelix-e2e/base";
import type { FileView } from "@dhelix-e2e/sandbox/workspace";
import { type HarborStep, type HarborTask, REWARD, type Rewards } from "../domain/harbor-task.ts";

const NUMERAL = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;

/** Small enough that no sum of rewards overflows. */
const MAX_REWARD = 1e100;

const isInRange = (value: unknown): boolean =>
  typeof value === "number" && Math.abs(value) <= MAX_REWARD;

/** `problem` completes "The verifier …". */
export type Reading = { rewards: Rewards } | { problem: string };

function fromText(text: string): Rewards | undefined {
  const reward = Number(text);
  return NUMERAL.test(text) && isInRange(reward) ? { [REWARD]: reward } : undefined;
}

function fromJson(text: string): Rewards | undefined {
  const given = parseJson(text);
  const entries = isObject(given) ? Object.entries(given) : [];
  const isReward = (value: unknown): boolean => typeof value === "boolean" || isInRange(value);
  if (entries.length === 0 || !entries.every(([, value]) => isReward(value))) return undefined;
  return Object.fromEntries(entries.map(([name, value]) => [name, Number(value)]));
}

/** The first that exists counts, even if it is bad. */
const REWARD_FILES = { "reward.json": fromJson, "reward.txt": fromText };

export function readRewards(logs: Pick<FileView, "exists" | "readText">): Reading {
  for (const [name, read] of Object.entries(REWARD_FILES)) {
    if (!logs.exists(name)) continue;
    const text = logs.readText(name)?.trim() ?? "";
    const rewards = read(text);
    if (rewards) return { rewards };
    return { problem: `wrote no valid reward in ${name}: ${JSON.stringify(text.slice(0, 80))}` };
  }
  return { problem: "wrote neither reward.json nor reward.txt" };
}

const meanOf = (values: readonly number[]): number => sum(values) / values.length;

/**
 * One number for a step. A verifier may also give counts, or measures where less is better. So if none is called
 * `reward`, those that `min_reward` names come first: each is a bar to be cleared, and the lowest counts.
 */
export function mainReward(
  { minRewards = {} }: Pick<HarborStep, "minRewards">,
  rewards: Rewards,
): number {
  const given = new Map(Object.entries(rewards));
  const named = Object.keys(minRewards).map((name) => given.get(name) ?? 0);
  const lowest = named.length > 0 ? Math.min(...named) : undefined;
  return rewards[REWARD] ?? lowest ?? meanOf(Object.values(rewards));
}

export const formatReward = (reward: number): string => String(Number(reward.toPrecision(4)));

/** Says which `min_reward` was missed, if one was. A reward that is absent has missed it. */
export function missedMinimum({ minRewards = {} }: HarborStep, got: Rewards): string | undefined {
  const missed = Object.entries(minRewards).find(
    ([name, least]) => !Object.hasOwn(got, name) || (got[name] ?? 0) < least,
  );
  return missed && `its ${missed[0]} did not reach the min_reward of ${missed[1]}`;
}

/** Of the steps that count, of which there is at least one. */
export function taskReward({ strategy }: HarborTask, steps: readonly number[]): number {
  return strategy === "final" ? (steps.at(-1) ?? 0) : meanOf(steps);
}
