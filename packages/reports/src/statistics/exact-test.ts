import { groupBy, sum } from "@dhelix-e2e/base";

/** Lets equal probabilities count as equal despite rounding. */
const TOLERANCE = 1 + 1e-7;
/** Dropping rarer outcomes keeps large runs quick, and moves no p-value that anyone reads. */
const NEGLIGIBLE = 1e-14;

/** Of the base run and of the new one. */
export type Sides<T> = Record<"base" | "next", T>;

export function onEachSide<From, To>(sides: Sides<From>, change: (side: From) => To): Sides<To> {
  return { base: change(sides.base), next: change(sides.next) };
}

/** One whole-number score for each session of a suite. Few distinct scores keep the test quick. */
export type Stratum = Sides<readonly number[]>;

export interface OneSidedTest {
  /** The chance of a starker outcome, and a part of the chance of an equal one. */
  p: number;
  /** The least that `p` could have been with the same scores. */
  leastP: number;
}

export interface ExactTest {
  fall: OneSidedTest;
  rise: OneSidedTest;
}

/** The chance of each whole number. */
type Chances = Map<number, number>;

function addChance(chances: Chances, value: number, chance: number): void {
  if (chance > NEGLIGIBLE) chances.set(value, (chances.get(value) ?? 0) + chance);
}

/** How many of the `marked` are among `drawn` taken from `total`. */
function hypergeometric(total: number, marked: number, drawn: number): Chances {
  const fewest = Math.max(0, drawn - (total - marked));
  const logs = [0];
  for (let count = fewest; count < Math.min(marked, drawn); count++) {
    const ways = (marked - count) * (drawn - count);
    const step = ways / ((count + 1) * (total - marked - drawn + count + 1));
    logs.push((logs.at(-1) ?? 0) + Math.log(step));
  }
  const peak = Math.max(...logs);
  const weights = logs.map((log) => Math.exp(log - peak));
  const whole = sum(weights);
  const chances: Chances = new Map();
  for (const [at, weight] of weights.entries()) addChance(chances, fewest + at, weight / whole);
  return chances;
}

/** The total score of `next`, were the sessions dealt to the two sides at random. */
function totalsOf({ base, next }: Stratum): Chances {
  let undealt = base.length + next.length;
  let byPlacesLeft = new Map<number, Chances>([[next.length, new Map([[0, 1]])]]);
  for (const tied of groupBy([...base, ...next], (score) => score)) {
    const dealt = new Map<number, Chances>();
    for (const [places, totals] of byPlacesLeft) {
      for (const [taken, chance] of hypergeometric(undealt, tied.length, places)) {
        const after = dealt.get(places - taken) ?? new Map();
        for (const [total, before] of totals) {
          addChance(after, total + taken * tied[0], before * chance);
        }
        dealt.set(places - taken, after);
      }
    }
    byPlacesLeft = dealt;
    undealt -= tied.length;
  }
  return byPlacesLeft.get(0) ?? new Map();
}

function addIndependent(first: Chances, second: Chances): Chances {
  const chances: Chances = new Map();
  for (const [one, itsChance] of first) {
    for (const [other, chance] of second) addChance(chances, one + other, itsChance * chance);
  }
  return chances;
}

/**
 * Small runs have so few outcomes that a plain exact test uses little of its risk, and finds little.
 * Counting half of an equal outcome (the mid-p value) mends that, but would overspend in large runs.
 */
const partOfEqual = (sessions: number): number => Math.min(1, Math.max(0.5, sessions / 50));

function oneSided(
  chances: Chances,
  observed: number,
  direction: 1 | -1,
  part: number,
): OneSidedTest {
  const starkestFirst = [...chances].sort(([a], [b]) => direction * (b - a));
  const starker = starkestFirst.filter(([total]) => direction * (total - observed) > 0);
  return {
    p: sum(starker.map(([, chance]) => chance)) + (chances.get(observed) ?? 0) * part,
    leastP: (starkestFirst[0]?.[1] ?? 0) * part,
  };
}

/**
 * A permutation test of the scores, within each stratum.
 * With two distinct scores it is Fisher's exact test, or Mantel and Haenszel's for several strata.
 */
export function exactTest(strata: readonly Stratum[]): ExactTest {
  const chances = strata.map(totalsOf).reduce(addIndependent);
  const observed = sum(strata.map(({ next }) => sum(next)));
  const part = partOfEqual(sum(strata.map(({ base, next }) => base.length + next.length)));
  return {
    fall: oneSided(chances, observed, -1, part),
    rise: oneSided(chances, observed, 1, part),
  };
}

export const reaches = (p: number, threshold: number): boolean => p <= threshold * TOLERANCE;

/**
 * The p-value that each of several tests must reach for all of them to err at most `risk` of the time.
 * This is Tarone's form of the Bonferroni correction: a test that could never reach it takes no share.
 */
export function sharedThreshold(tests: readonly OneSidedTest[], risk: number): number {
  let shares = 1;
  while (tests.filter(({ leastP }) => reaches(leastP, risk / shares)).length > shares) shares++;
  return risk / shares;
}
