/**
 * A test that may be looked at after every round, and stopped at any. It bets on the same side in each pair of
 * sessions. Between equal agents every bet is fair, so by Ville's inequality the stake ever grows to 1/α of itself at
 * most α of the time. A mean of such stakes is one too, which is how several suites and sizes of bet share the risk.
 */
import { sum } from "@dhelix-e2e/base";

/** The parts of the stake that are bet on each pair. Large ones find a stark change soon, and small ones a slight one at all. */
const BETS = [0.2, 0.4, 0.6, 0.8, 0.98];
/** How often a change as wide as the `margin` may be ruled out wrongly. */
const RISK_OF_MISSING = 0.05;
/** Of the stake on a fall, the part that is bet on passing alone. */
const PART_ON_PASSING = 0.1;

/** One pair of sessions. Each is 1 if the new version did better, −1 if it did worse, and 0 for a tie. */
export interface PairResult {
  passing: number;
  /** By whatever ranks sessions, such as their checks. */
  overall: number;
}

/** By suite. Undefined where the pair lacks a result. */
export type Round = readonly (PairResult | undefined)[];

/** For a fall and for a rise. */
export type Directions = Record<"fall" | "rise", number>;

export interface SuiteEvidence {
  /** P-values that hold wherever the test stops. */
  p: Directions;
  /** What `p.fall` would be had the new version lost every pair. */
  leastP: number;
  /** A change as wide as the margin is ruled out, in both directions. */
  isAlike: boolean;
}

export interface SequentialTest {
  /** How many it took. Later ones were not looked at. */
  rounds: number;
  isDecided: boolean;
  /** Of all suites at once. They are set against the whole risk. */
  together: Directions;
  suites: SuiteEvidence[];
  /** What the p-values of one suite must reach. */
  thresholds: Directions;
}

class Score {
  won = 0;
  lost = 0;
  tied = 0;

  get pairs(): number {
    return this.won + this.lost + this.tied;
  }

  add(result: number): void {
    if (result > 0) this.won++;
    else if (result < 0) this.lost++;
    else this.tied++;
  }

  /** What a stake of 1 has become, if bet on that direction with a head start of `margin` in each pair. */
  stake(direction: keyof Directions, margin = 0): number {
    const [ahead, behind] = direction === "rise" ? [this.won, this.lost] : [this.lost, this.won];
    return stakeAfter(ahead, this.tied, behind, margin);
  }

  rulesOut(margin: number): boolean {
    return Math.min(this.stake("rise", margin), this.stake("fall", margin)) >= 1 / RISK_OF_MISSING;
  }
}

/** A version that passes less often may still win most pairs, by meeting more checks in those that both fail. */
class Scores {
  readonly overall = new Score();
  readonly passing = new Score();

  add(pair: PairResult): void {
    this.overall.add(pair.overall);
    this.passing.add(pair.passing);
  }

  /** To withhold a stake can only lower the risk. */
  stake(direction: keyof Directions): number {
    const { overall, passing } = this;
    if (direction === "rise") return passing.lost > passing.won ? 0 : overall.stake("rise");
    return (1 - PART_ON_PASSING) * overall.stake("fall") + PART_ON_PASSING * passing.stake("fall");
  }
}

function stakeAfter(ahead: number, tied: number, behind: number, margin: number): number {
  const stakes = BETS.map((bet) => {
    const growth = (result: number): number => Math.log1p((bet * (result + margin)) / (1 - margin));
    return Math.exp(ahead * growth(1) + tied * growth(0) + behind * growth(-1));
  });
  return sum(stakes) / BETS.length;
}

const pOf = (stake: number): number => Math.min(1, 1 / stake);

const inBothDirections = (of: (direction: keyof Directions) => number): Directions => ({
  fall: of("fall"),
  rise: of("rise"),
});

/** Takes the rounds in the order in which they were planned, and stops at the first that decides. */
export function sequentialTest(
  rounds: readonly Round[],
  { suites, risk, margin }: { suites: number; risk: Directions; margin: number },
): SequentialTest {
  const scores = Array.from({ length: suites }, () => new Scores());
  const pooled = new Scores();
  // Half of the stake is on a change that the suites share, and half on changes in single ones.
  const pooledPart = suites > 1 ? 0.5 : 0;
  const suitePart = (1 - pooledPart) / suites;

  function standing(taken: number): SequentialTest {
    const together = inBothDirections((direction) => {
      const single = sum(scores.map((suite) => suite.stake(direction)));
      const shared = pooledPart > 0 ? pooledPart * pooled.stake(direction) : 0;
      return pOf(shared + suitePart * single);
    });
    const each = scores.map((suite) => ({
      p: inBothDirections((direction) => pOf(suite.stake(direction))),
      leastP: pOf(stakeAfter(suite.overall.pairs, 0, 0, 0)),
      isAlike: suite.overall.rulesOut(margin) && suite.passing.rulesOut(margin),
    }));
    // Many suites that rise together are found before one that broke, so a rise waits while any leans to a fall.
    const mayFall = scores.some((suite) => suite.stake("fall") > 1);
    const differs = together.fall <= risk.fall || (together.rise <= risk.rise && !mayFall);
    // Each suite must be alike by itself, or many steady ones would hide one that broke.
    const tried = each.filter((_, at) => scores[at]?.overall.pairs !== 0);
    const areAlike = tried.length > 0 && tried.every(({ isAlike }) => isAlike);
    const thresholds = inBothDirections((direction) => risk[direction] * suitePart);
    return { rounds: taken, isDecided: differs || areAlike, together, suites: each, thresholds };
  }

  let test = standing(0);
  for (const round of rounds) {
    for (const [at, pair] of round.entries()) {
      if (!pair) continue;
      scores[at]?.add(pair);
      pooled.add(pair);
    }
    test = standing(test.rounds + 1);
    if (test.isDecided) break;
  }
  return test;
}
