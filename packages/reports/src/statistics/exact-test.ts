import { sum } from "@dhelix-e2e/base/lists";
import type { Tally } from "./proportions.ts";

/** Lets outcomes of equal probability count as equal despite rounding. */
const TOLERANCE = 1 + 1e-7;

export interface Stratum {
  base: Tally;
  next: Tally;
}

export interface ExactTest {
  /** Two-sided. */
  p: number;
  /** The least that `p` could have been with the same totals. */
  leastP: number;
  /** Passes of `next` above those that equal agents would lead one to expect. */
  excess: number;
}

/** The hypergeometric chances of each number of passes for `next`, from the fewest possible. */
function chancesOf({ base, next }: Stratum): { fewest: number; chances: number[] } {
  const passes = base.passed + next.passed;
  const fewest = Math.max(0, passes - base.trials);
  const most = Math.min(passes, next.trials);
  const logs = [0];
  for (let count = fewest; count < most; count++) {
    const step =
      ((next.trials - count) * (passes - count)) /
      ((count + 1) * (base.trials - passes + count + 1));
    logs.push((logs.at(-1) ?? 0) + Math.log(step));
  }
  const peak = Math.max(...logs);
  const weights = logs.map((log) => Math.exp(log - peak));
  const total = sum(weights);
  return { fewest, chances: weights.map((weight) => weight / total) };
}

function convolve(first: readonly number[], second: readonly number[]): number[] {
  return Array.from({ length: first.length + second.length - 1 }, (_, total) => {
    let chance = 0;
    for (
      let part = Math.max(0, total - first.length + 1);
      part <= total && part < second.length;
      part++
    ) {
      chance += (first[total - part] ?? 0) * (second[part] ?? 0);
    }
    return chance;
  });
}

/** Fisher's exact test for one stratum; for several, its stratified form, the exact Mantel-Haenszel test. */
export function exactTest(strata: readonly Stratum[]): ExactTest {
  const parts = strata.map(chancesOf);
  const chances = parts.map((part) => part.chances).reduce(convolve, [1]);
  const observed =
    sum(strata.map(({ next }) => next.passed)) - sum(parts.map(({ fewest }) => fewest));
  const asRareAs = (limit: number): number =>
    Math.min(1, sum(chances.filter((one) => one <= limit * TOLERANCE)));
  return {
    p: asRareAs(chances[observed] ?? 0),
    leastP: asRareAs(Math.min(...chances)),
    excess: observed - sum(chances.map((chance, count) => chance * count)),
  };
}

/**
 * The p-value that each of several tests must reach for all of them to err at most `alpha` of the time.
 * This is Tarone's form of the Bonferroni correction: a test that could never reach it takes no share.
 */
export function sharedThreshold(tests: readonly ExactTest[], alpha: number): number {
  let shares = 1;
  while (tests.filter(({ leastP }) => leastP <= alpha / shares).length > shares) shares++;
  return alpha / shares;
}
