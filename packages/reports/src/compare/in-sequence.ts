// Two versions whose sessions ran in pairs, compared by the sequential test.
import { groupBy, unique } from "@dhelix-e2e/base";
import type { SessionReport } from "../model/schema.ts";
import { isTrial } from "../model/sessions.ts";
import type { Sides } from "../statistics/exact-test.ts";
import {
  type Directions,
  type PairResult,
  type SequentialTest,
  type SuiteEvidence,
  sequentialTest,
} from "../statistics/sequential-test.ts";
import {
  type Contest,
  type Decision,
  type Decisions,
  hasTrials,
  NOTABLE_GAP,
  overallAnswer,
  repeatsToSettle,
  riskOf,
  standingOf,
  trialsOf,
  untested,
} from "./decide.ts";

/** It needs about this many times the repeats of a test that looks only once. */
const PRICE_OF_LOOKING = 2;

const keyOf = ({ suite, model }: SessionReport): string => JSON.stringify([suite, model]);

const isFair = (session: SessionReport | undefined): session is SessionReport =>
  session !== undefined && isTrial(session) && session.source !== "mixed";

/** It depends on these two sessions alone, so no later result changes it. */
function resultOf(base?: SessionReport, next?: SessionReport): PairResult | undefined {
  if (!isFair(base) || !isFair(next)) return undefined;
  const trials = trialsOf({ base: [base], next: [next] });
  const [before, after] = [...trials.base, ...trials.next];
  if (!before || !after) return undefined;
  return {
    passing: Number(after.passed) - Number(before.passed),
    overall: Math.sign(standingOf(after) - standingOf(before)),
  };
}

function byP(p: Directions, thresholds: Directions): Decision {
  const tested = { p: Math.min(p.fall, p.rise), repeatsNeeded: null };
  if (p.fall <= thresholds.fall) return { answer: "regressed", ...tested };
  if (p.rise <= thresholds.rise) return { answer: "improved", ...tested };
  return { answer: "no difference detected", ...tested };
}

export class Sequence {
  readonly test: SequentialTest;
  private readonly keys: string[];
  private readonly risk: Directions;

  /**
   * Only whole rounds count, and none after one that is unfinished. In the order of their ends, quick sessions would
   * come first, and a version that fails quickly or slowly would be misjudged.
   */
  constructor({ base, next }: Sides<readonly SessionReport[]>, comparisons: number) {
    this.keys = unique(base.map(keyOf));
    this.risk = riskOf(comparisons);
    const bases = new Set(base);
    const repeats = groupBy([...base, ...next], ({ repeat }) => repeat);
    const open = repeats.findIndex((all) => all.some(({ verdict }) => verdict === "unfinished"));
    const rounds = (open < 0 ? repeats : repeats.slice(0, open)).map((sessions) => {
      const sideOf = (isBase: boolean): Map<string, SessionReport> =>
        new Map(
          sessions.filter((one) => bases.has(one) === isBase).map((one) => [keyOf(one), one]),
        );
      const [before, after] = [sideOf(true), sideOf(false)];
      return this.keys.map((key) => resultOf(before.get(key), after.get(key)));
    });
    const design = { suites: this.keys.length, risk: this.risk, margin: NOTABLE_GAP };
    this.test = sequentialTest(rounds, design);
  }

  /** `samples` holds one session of each contest. */
  decide(
    contests: readonly Contest[],
    samples: readonly SessionReport[],
  ): Decisions & { each: Decision[] } {
    const { test, keys } = this;
    const evidence = samples.map((sample) => test.suites[keys.indexOf(keyOf(sample))]);
    const each = contests.map((contest, at) => this.decideOne(contest, evidence[at]));
    const together = keys.length > 1 ? byP(test.together, this.risk) : null;
    return {
      answer: overallAnswer(contests, [...each, together]),
      threshold: test.thresholds.fall,
      riseThreshold: test.thresholds.rise,
      sequential: { rounds: test.rounds, isDecided: test.isDecided },
      each,
      together,
    };
  }

  private decideOne(contest: Contest, evidence: SuiteEvidence | undefined): Decision {
    const { thresholds, rounds } = this.test;
    if (contest.isUntestable) return untested("no difference detected");
    if (!evidence || !hasTrials(contest)) return untested("too few repeats");
    const decision = byP(evidence.p, thresholds);
    if (decision.answer === "regressed") return decision;
    if (contest.isThinned) return { ...decision, answer: "too few repeats" };
    if (decision.answer === "improved" || evidence.isAlike) return decision;
    const needed = repeatsToSettle(contest, thresholds.fall);
    if (needed === undefined && evidence.leastP <= thresholds.fall) return decision;
    const repeatsNeeded = PRICE_OF_LOOKING * (needed ?? rounds);
    return { ...decision, answer: "too few repeats", repeatsNeeded };
  }
}
