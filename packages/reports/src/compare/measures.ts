// What a session uses up, on each side of a comparison.
import { knownMean, sum } from "@dhelix-e2e/base";
import type { SessionReport } from "../model/schema.ts";
import { isTrial, tokensOf } from "../model/sessions.ts";

export type Measure = "tokens" | "costUsd" | "exchanges";

/** Means for one session. A session whose figure is unknown, as after a cut stream, is left out. Null when all are. */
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
  const meanOf = (sessions: readonly SessionReport[], measure: Measure): number | null =>
    knownMean(sessions.filter(isTrial).flatMap((session) => MEASURES[measure](session) ?? []));
  const means = (measure: Measure): Means => ({
    base: meanOf(base, measure),
    next: meanOf(next, measure),
  });
  return { tokens: means("tokens"), costUsd: means("costUsd"), exchanges: means("exchanges") };
}

/** 0.25 for a quarter more. Null when either is unknown, or something rose from nothing. */
export function riseOf({ base, next }: Means): number | null {
  if (base === null || next === null) return null;
  if (base === 0) return next === 0 ? 0 : null;
  return next / base - 1;
}
