// What a session uses up, on each side of a comparison.
import { knownMean, sum } from "@dhelix-e2e/base/lists";
import type { SessionReport } from "../model/schema.ts";
import { isTrial, tokensOf } from "../model/sessions.ts";

export type Measure = "tokens" | "costUsd" | "exchanges";

/** Means for one session. Null when a session's figure is unknown. */
export interface Means {
  base: number | null;
  next: number | null;
}

const MEASURES: Record<Measure, (session: SessionReport) => number | null> = {
  tokens: ({ usage }) => tokensOf(usage),
  costUsd: ({ usage }) => usage.costUsd,
  exchanges: ({ turns }) => sum(turns.map(({ exchanges }) => exchanges)),
};

export function measuresOf(
  base: readonly SessionReport[],
  next: readonly SessionReport[],
): Record<Measure, Means> {
  const means = (measure: Measure): Means => ({
    base: knownMean(base.filter(isTrial).map(MEASURES[measure])),
    next: knownMean(next.filter(isTrial).map(MEASURES[measure])),
  });
  return { tokens: means("tokens"), costUsd: means("costUsd"), exchanges: means("exchanges") };
}

/** 0.25 for a quarter more. Null when either is unknown, or there was nothing to rise from. */
export const riseOf = ({ base, next }: Means): number | null =>
  base && next !== null ? next / base - 1 : null;
