import {
  type ExactTest,
  exactTest,
  type Stratum,
  sharedThreshold,
} from "../statistics/exact-test.ts";
import { rateOf, trialsNeeded } from "../statistics/proportions.ts";

/** How often equal agents may be called different, over all the suites of a comparison. */
export const FALSE_ALARMS = 0.05;
/** A gap this wide that chance could explain calls for more repeats; it is no reassurance. */
const NOTABLE_GAP = 0.2;
/** With no notable gap to confirm, repeats are sized for a change this large. */
const GAP_WORTH_FINDING = 0.3;

export type Answer = "regressed" | "improved" | "no difference detected" | "too few repeats";

export interface Contest extends Stratum {
  /** Replies were fixed and repeats agree, so a change cannot be chance. */
  isFixed: boolean;
}

export interface Decision {
  answer: Answer;
  /** Null when no test was needed or possible. */
  p: number | null;
  /** Roughly, on each side. */
  repeatsNeeded: number | null;
}

export interface Decisions {
  answer: Answer;
  /** What a p-value had to reach. */
  threshold: number;
  each: Decision[];
  /** Of all sampled suites at once, which finds a small change that they share. */
  together: Decision | null;
}

const hasTrials = ({ base, next }: Stratum): boolean => base.trials > 0 && next.trials > 0;
const byDirection = (change: number): Answer => (change < 0 ? "regressed" : "improved");

function decideFixed({ base, next }: Stratum): Decision {
  const change = rateOf(next) - rateOf(base);
  return {
    answer: change === 0 ? "no difference detected" : byDirection(change),
    p: null,
    repeatsNeeded: null,
  };
}

function decideSampled(
  { base, next }: Stratum,
  { p, excess }: ExactTest,
  threshold: number,
): Decision {
  if (p <= threshold) return { answer: byDirection(excess), p, repeatsNeeded: null };
  const from = rateOf(base);
  const to = rateOf(next);
  const starkest = exactTest([
    { base: { ...base, passed: base.trials }, next: { ...next, passed: 0 } },
  ]);
  const isNotable = Math.abs(to - from) >= NOTABLE_GAP - Number.EPSILON;
  if (!isNotable && starkest.p <= threshold) {
    return { answer: "no difference detected", p, repeatsNeeded: null };
  }
  const target = isNotable ? to : from + (from < 0.5 ? GAP_WORTH_FINDING : -GAP_WORTH_FINDING);
  const repeatsNeeded = Math.max(
    trialsNeeded(from, target),
    Math.min(base.trials, next.trials) + 1,
  );
  return { answer: "too few repeats", p, repeatsNeeded };
}

export function decide(contests: readonly Contest[]): Decisions {
  const sampled = contests.filter((contest) => hasTrials(contest) && !contest.isFixed);
  const tests = new Map(sampled.map((contest) => [contest, exactTest([contest])]));
  const varied = sampled.filter(
    ({ base, next }) => (base.passed + next.passed) % (base.trials + next.trials) !== 0,
  );
  const pooled = varied.length > 1 ? exactTest(varied) : undefined;
  const threshold = sharedThreshold([...tests.values(), ...(pooled ? [pooled] : [])], FALSE_ALARMS);

  const each = contests.map((contest): Decision => {
    const test = tests.get(contest);
    if (test) return decideSampled(contest, test, threshold);
    return hasTrials(contest)
      ? decideFixed(contest)
      : { answer: "too few repeats", p: null, repeatsNeeded: null };
  });
  const together: Decision | null = pooled
    ? {
        answer: pooled.p <= threshold ? byDirection(pooled.excess) : "no difference detected",
        p: pooled.p,
        repeatsNeeded: null,
      }
    : null;
  const given = [...each, together].map((decision) => decision?.answer);
  const answer = (["regressed", "improved", "too few repeats"] as const).find((one) =>
    given.includes(one),
  );
  return { answer: answer ?? "no difference detected", threshold, each, together };
}
