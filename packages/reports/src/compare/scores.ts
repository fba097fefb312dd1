// What one session counts for in a comparison.
import { unique } from "@dhelix-e2e/base";
import type { SessionReport } from "../model/schema.ts";
import { checksOf, hasPassed } from "../model/sessions.ts";
import type { Stratum } from "../statistics/exact-test.ts";

/** What a pass is worth, and as much again for the highest rank. */
const POINTS = 12;

export interface Trial {
  passed: boolean;
  /** Of the suite's checks, the share that held. */
  held: number;
}

export interface Trials {
  base: readonly Trial[];
  next: readonly Trial[];
}

/**
 * A check that a session never reached did not hold, or stopping early would raise the share.
 * One that some machine could not verify is left out for all.
 */
export function trialsOf(base: readonly SessionReport[], next: readonly SessionReport[]): Trials {
  const checks = [...base, ...next].flatMap(checksOf);
  const counted = new Set(checks.map(({ label }) => label));
  for (const { label, verdict } of checks) {
    if (verdict === "unverified") counted.delete(label);
  }
  const trialOf = (session: SessionReport): Trial => {
    if (hasPassed(session)) return { passed: true, held: 1 };
    const held = checksOf(session).filter((check) => hasPassed(check) && counted.has(check.label));
    return { passed: false, held: held.length / Math.max(1, counted.size) };
  };
  return { base: base.map(trialOf), next: next.map(trialOf) };
}

/** Ranks, not the shares themselves, so that one check in fifty counts when it fails every time. */
export function scoresOf({ base, next }: Trials): Stratum {
  const standingOf = ({ passed, held }: Trial): number => Number(passed) + held;
  const standings = [...base, ...next].map(standingOf).sort((a, b) => a - b);
  const rankPoints = new Map<number, number>();
  for (const standing of unique(standings)) {
    const twiceMidrank = standings.indexOf(standing) + standings.lastIndexOf(standing) + 1;
    rankPoints.set(standing, Math.round((POINTS * twiceMidrank) / (2 * standings.length)));
  }
  const scoreOf = (trial: Trial): number =>
    (trial.passed ? POINTS : 0) + (rankPoints.get(standingOf(trial)) ?? 0);
  return { base: base.map(scoreOf), next: next.map(scoreOf) };
}
