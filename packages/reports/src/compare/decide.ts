// What each session counts for in a comparison, and whether the two sides differ by more than chance.
import { sum, unique } from "@dhelix-e2e/base";
import type { SessionReport } from "../model/schema.ts";
import { checksOf, hasPassed } from "../model/sessions.ts";
import {
  type ExactTest,
  exactTest,
  reaches,
  type Sides,
  type Stratum,
  sharedThreshold,
} from "../statistics/exact-test.ts";
import { trialsNeeded } from "../statistics/proportions.ts";

/**
 * How often equal agents may be called different, over all the suites of a comparison: 5% in all.
 * Most goes to a fall, since missing one costs more than missing a rise.
 */
const RISK = { fall: 0.05 * (5 / 6), rise: 0.05 * (1 / 6) };
/** The comparisons of one run share it. */
export const riskOf = (comparisons: number): Thresholds => ({
  fall: RISK.fall / comparisons,
  rise: RISK.rise / comparisons,
});
/** The standard normal quantiles of those risks. */
const QUANTILE = { fall: 1.7317, rise: 2.394 };
/** A gap this wide that chance could explain calls for more repeats; it is no reassurance. */
export const NOTABLE_GAP = 0.2 - Number.EPSILON;
/** With no notable gap to confirm, repeats are sized for a change this large. */
const GAP_WORTH_FINDING = 0.3;
/** With fewer on a side, only a fall from all to none could show. */
const FEWEST_TO_REASSURE = 4;

/** What a pass is worth, and as much again for the highest rank. */
const POINTS = 12;

export interface Trial {
  passed: boolean;
  /** Of the suite's checks, the share that held. For a Harbor task, its reward. */
  held: number;
}

export type Trials = Sides<readonly Trial[]>;

/**
 * A check that a session never reached did not hold, or stopping early would raise the share.
 * One that some machine could not verify is left out for all.
 */
export function trialsOf({ base, next }: Sides<readonly SessionReport[]>): Trials {
  const checks = [...base, ...next].flatMap(checksOf);
  const counted = new Set(checks.map(({ label }) => label));
  for (const { label, verdict } of checks) {
    if (verdict === "unverified") counted.delete(label);
  }
  const trialOf = (session: SessionReport): Trial => {
    if (session.reward !== undefined) return { passed: hasPassed(session), held: session.reward };
    if (hasPassed(session)) return { passed: true, held: 1 };
    const held = checksOf(session).filter((check) => hasPassed(check) && counted.has(check.label));
    return { passed: false, held: held.length / Math.max(1, counted.size) };
  };
  return { base: base.map(trialOf), next: next.map(trialOf) };
}

export const standingOf = ({ passed, held }: Trial): number => Number(passed) + held;

/** Ranks, not the shares themselves, so that one check in fifty counts when it fails every time. */
function scoresOf({ base, next }: Trials): Stratum {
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

export type Answer = "regressed" | "improved" | "no difference detected" | "too few repeats";

export interface Contest extends Trials {
  /** Replies were fixed and repeats agree, so a change cannot be chance. */
  isFixed: boolean;
  /** So many more or fewer sessions were counted apart that the rest may mislead. */
  isThinned?: boolean;
  /** It applies to neither side, or neither can check it, which no repeat would change. */
  isUntestable?: boolean;
}

export interface Decision {
  answer: Answer;
  /** One-sided, in the direction of the change. Null when no test was needed or possible. */
  p: number | null;
  /** Roughly, on each side. */
  repeatsNeeded: number | null;
}

export interface Decisions {
  answer: Answer;
  /** What a p-value had to reach for a fall, and for a rise. */
  threshold: number;
  riseThreshold: number;
  /** Of all sampled suites at once, which finds a small change that they share. */
  together: Decision | null;
  /** Set when the sequential test gave the answer, from so many repeats. */
  sequential?: { rounds: number; isDecided: boolean };
}

type Thresholds = Record<keyof ExactTest, number>;

export const hasTrials = ({ base, next }: Trials): boolean => base.length > 0 && next.length > 0;
const varies = ({ base, next }: Stratum): boolean => unique([...base, ...next]).length > 1;
const passRateOf = (trials: readonly Trial[]): number =>
  trials.filter(({ passed }) => passed).length / trials.length;
const meanHeld = (trials: readonly Trial[]): number =>
  sum(trials.map(({ held }) => held)) / trials.length;
export const untested = (answer: Answer): Decision => ({ answer, p: null, repeatsNeeded: null });

function decideFixed({ base, next }: Trials): Decision {
  const change = passRateOf(next) - passRateOf(base) || meanHeld(next) - meanHeld(base);
  if (Math.abs(change) < 1e-9) return untested("no difference detected");
  return untested(change < 0 ? "regressed" : "improved");
}

function decideByTest({ fall, rise }: ExactTest, thresholds: Thresholds): Decision {
  const tested = { p: Math.min(fall.p, rise.p), repeatsNeeded: null };
  if (reaches(fall.p, thresholds.fall)) return { answer: "regressed", ...tested };
  if (reaches(rise.p, thresholds.rise)) return { answer: "improved", ...tested };
  return { answer: "no difference detected", ...tested };
}

/** Undefined when the trials are enough to say that no difference shows. */
export function repeatsToSettle({ base, next }: Trials, threshold: number): number | undefined {
  const from = passRateOf(base);
  const to = passRateOf(next);
  const fewest = Math.min(base.length, next.length);
  const starkest = exactTest([{ base: base.map(() => 1), next: next.map(() => 0) }]);
  const couldShow = fewest >= FEWEST_TO_REASSURE && reaches(starkest.fall.p, threshold);
  const isNotable = Math.abs(to - from) >= NOTABLE_GAP;
  const heldGap = Math.abs(meanHeld(next) - meanHeld(base));
  if (couldShow && !isNotable && heldGap < NOTABLE_GAP) return undefined;
  const target = isNotable ? to : from + (from < 0.5 ? GAP_WORTH_FINDING : -GAP_WORTH_FINDING);
  const quantile = target < from ? QUANTILE.fall : QUANTILE.rise;
  return Math.max(trialsNeeded(from, target, quantile), fewest + 1);
}

function decideOne(contest: Contest, test: ExactTest | undefined, limits: Thresholds): Decision {
  if (contest.isUntestable) return untested("no difference detected");
  if (!hasTrials(contest)) return untested("too few repeats");
  const decision = test ? decideByTest(test, limits) : decideFixed(contest);
  if (decision.answer === "regressed") return decision;
  if (contest.isThinned) return { ...decision, answer: "too few repeats" };
  if (!test || decision.answer === "improved") return decision;
  const repeatsNeeded = repeatsToSettle(contest, limits.fall);
  return repeatsNeeded ? { ...decision, answer: "too few repeats", repeatsNeeded } : decision;
}

export function overallAnswer(
  contests: readonly Contest[],
  decisions: readonly (Decision | null)[],
): Answer {
  const given = decisions.map((decision) => decision?.answer);
  const isThinned = contests.some((contest) => contest.isThinned);
  const precedence: Answer[] = isThinned
    ? ["regressed", "too few repeats"]
    : ["regressed", "improved", "too few repeats"];
  return precedence.find((one) => given.includes(one)) ?? "no difference detected";
}

export function decide(
  contests: readonly Contest[],
  comparisons = 1,
): Decisions & { each: Decision[] } {
  const sampled = contests.filter((contest) => hasTrials(contest) && !contest.isFixed);
  const tests = new Map(sampled.map((contest) => [contest, exactTest([scoresOf(contest)])]));
  const varied = sampled.map(scoresOf).filter(varies);
  const pooled = varied.length > 1 ? exactTest(varied) : undefined;
  const all = [...tests.values(), ...(pooled ? [pooled] : [])];
  const thresholdFor = (side: keyof ExactTest): number =>
    sharedThreshold(
      all.map((test) => test[side]),
      riskOf(comparisons)[side],
    );
  const thresholds = { fall: thresholdFor("fall"), rise: thresholdFor("rise") };

  const each = contests.map((contest) => decideOne(contest, tests.get(contest), thresholds));
  const together = pooled ? decideByTest(pooled, thresholds) : null;
  return {
    answer: overallAnswer(contests, [...each, together]),
    threshold: thresholds.fall,
    riseThreshold: thresholds.rise,
    each,
    together,
  };
}
