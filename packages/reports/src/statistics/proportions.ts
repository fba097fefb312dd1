import type { Estimate } from "../model/schema.ts";

/** Standard normal quantiles: 95% confidence on two sides, and 80% power. */
const Z_CONFIDENCE = 1.959963984540054;
const Z_POWER = 0.8416212335729143;

export interface Tally {
  passed: number;
  trials: number;
}

/** Wilson's 95% score interval. Needs at least one trial. */
export function wilson({ passed, trials }: Tally): Estimate {
  const square = Z_CONFIDENCE ** 2;
  const centre = (passed + square / 2) / (trials + square);
  const reach =
    (Z_CONFIDENCE * Math.sqrt((passed * (trials - passed)) / trials + square / 4)) /
    (trials + square);
  return {
    value: passed / trials,
    low: passed === 0 ? 0 : centre - reach,
    high: passed === trials ? 1 : centre + reach,
  };
}

/** `next` minus `base`, with Newcombe's 95% hybrid score interval. */
export function rateDifference(base: Tally, next: Tally): Estimate {
  const from = wilson(base);
  const to = wilson(next);
  const value = to.value - from.value;
  return {
    value,
    low: value - Math.hypot(to.value - to.low, from.high - from.value),
    high: value + Math.hypot(to.high - to.value, from.value - from.low),
  };
}

/** pass^k: the unbiased estimate of the chance that k tries all pass. */
export function passAllK({ passed, trials }: Tally, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, passed - drawn) / (trials - drawn);
  return chance;
}

/** pass@k: the unbiased estimate of the chance that at least one of k tries passes. */
export function passAnyK({ passed, trials }: Tally, k: number): number {
  return 1 - passAllK({ passed: trials - passed, trials }, k);
}

/**
 * Trials on each side that tell two rates apart four times in five, by Fleiss's formula with continuity correction.
 * `quantile` is the standard normal quantile of the test's risk.
 */
export function trialsNeeded(first: number, second: number, quantile: number): number {
  const mean = (first + second) / 2;
  const underNull = quantile * Math.sqrt(2 * mean * (1 - mean));
  const underChange = Z_POWER * Math.sqrt(first * (1 - first) + second * (1 - second));
  const gap = Math.abs(first - second);
  const plain = ((underNull + underChange) / gap) ** 2;
  return Math.ceil((plain / 4) * (1 + Math.sqrt(1 + 4 / (plain * gap))) ** 2);
}
