// The rewards of two runs, over the tasks that have one in both.
import { groupBy, knownMean } from "@dhelix-e2e/base";
import { meanReward, whyLeftOut } from "../model/rewards.ts";
import type { RewardReport, Setup } from "../model/schema.ts";
import { setupOf } from "../model/sessions.ts";
import { onEachSide, type Sides } from "../statistics/exact-test.ts";
import type { Pairing, Repeats } from "./pairs.ts";

/** Its setup is that of the new run. */
export interface ComparedRewards extends Setup, Sides<number | null> {
  tasks: number;
  rose: number;
  fell: number;
  leftOut: RewardReport["leftOut"];
}

const isTask = ([{ kind }]: Repeats): boolean => kind === "harbor";
const TIE = 1e-9;

export function compareRewards({ pairs, onlyBase, onlyNext }: Pairing): ComparedRewards[] {
  const setups = groupBy(
    pairs.filter(({ next }) => isTask(next)),
    ({ next }) => setupOf(next[0]),
  );
  return setups.map((alike) => {
    const sides = alike.map(({ base, next }) => [next, base]);
    const unscored = sides.flatMap((both) => {
      const lacking = both.find((repeats) => meanReward(repeats) === null);
      return lacking ? [whyLeftOut(lacking)] : [];
    });
    const agents = [alike[0].base[0].agent, alike[0].next[0].agent];
    const unpaired = [...onlyBase, ...onlyNext]
      .filter((repeats) => isTask(repeats) && agents.includes(repeats[0].agent))
      .map(([{ suite }]) => ({ task: suite, reason: "unpaired", message: "Only one run has it." }));
    const means = alike
      .map((pair) => onEachSide(pair, meanReward))
      .flatMap(({ base, next }) => (base === null || next === null ? [] : [{ base, next }]));
    return {
      ...setupOf(alike[0].next[0]),
      base: knownMean(means.map(({ base }) => base)),
      next: knownMean(means.map(({ next }) => next)),
      tasks: means.length,
      rose: means.filter(({ base, next }) => next - base > TIE).length,
      fell: means.filter(({ base, next }) => base - next > TIE).length,
      leftOut: [...unscored, ...unpaired],
    };
  });
}
