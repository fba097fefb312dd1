import { InputError } from "@dhelix-e2e/base/errors";
import type { Estimate, GroupStatistics, Report } from "../model/schema.ts";
import { hasPassed, isTrial, tallyChecks } from "../model/sessions.ts";
import { agentsOf, repliesOf } from "../model/wording.ts";
import { groupStatistics } from "../statistics/groups.ts";
import { rateDifference, type Tally } from "../statistics/proportions.ts";
import { type OtherChanges, otherChanges } from "./changes.ts";
import { contestOf } from "./contest.ts";
import { type Answer, type Decision, decide, meanHeld } from "./decide.ts";
import { applyGates, type GateResult, type Gates } from "./gates.ts";
import { type Means, type Measure, measuresOf } from "./measures.ts";
import { type Pair, pairUp, type Repeats } from "./pairs.ts";
import { type Trial, trialsOf } from "./scores.ts";
import { hasLostResults, nameOf, warningsOf } from "./warnings.ts";

export interface ComparedRun {
  runId: string;
  createdAt: string;
  agents: string[];
  replies: string[];
  sessions: number;
}

export interface ChangedCheck {
  check: string;
  base: { passed: number; of: number };
  next: { passed: number; of: number };
}

export interface ComparedSuite extends Decision {
  suite: string;
  base: GroupStatistics;
  next: GroupStatistics;
  /** Of the pass rates, with its 95% interval. Null unless both are of live replies. */
  difference: Estimate | null;
  /** The mean share of the suite's checks that held in a session. */
  checksHeld: Means;
  measures: Record<Measure, Means>;
  /** The steepest fall first. They point to a cause, and are not tested one by one. */
  changedChecks: ChangedCheck[];
}

export interface Comparison extends OtherChanges {
  formatVersion: 1;
  answer: Answer;
  base: ComparedRun;
  next: ComparedRun;
  /** What a p-value had to reach for a fall, and for a rise. */
  threshold: number;
  riseThreshold: number;
  /** Those that were asked for. They do not change the `answer`. */
  gates: GateResult[];
  together: Decision | null;
  /** The suites in which so many more sessions of the new run have no result that a fall may be hidden. */
  lostResults: string[];
  warnings: string[];
  suites: ComparedSuite[];
}

function comparedRun({ runId, createdAt, sessions }: Report): ComparedRun {
  return {
    runId,
    createdAt,
    agents: agentsOf(sessions),
    replies: repliesOf(sessions),
    sessions: sessions.length,
  };
}

function tallyOf(repeats: Repeats): Tally {
  return { passed: repeats.filter(hasPassed).length, trials: repeats.filter(isTrial).length };
}

function changedChecks(base: Repeats, next: Repeats): ChangedCheck[] {
  const before = new Map(
    tallyChecks(base.filter(isTrial)).map(({ check, ...tally }) => [check, tally]),
  );
  const changeOf = ({ base, next }: ChangedCheck): number =>
    next.passed / next.of - base.passed / base.of;
  return tallyChecks(next.filter(isTrial))
    .flatMap(({ check, ...now }) => {
      const then = before.get(check);
      return then ? [{ check, base: then, next: now }] : [];
    })
    .filter((check) => changeOf(check) !== 0)
    .sort((a, b) => changeOf(a) - changeOf(b));
}

function compareSuite({ base, next }: Pair, decision: Decision): ComparedSuite {
  const before = groupStatistics(base);
  const after = groupStatistics(next);
  const trials = trialsOf(base.filter(isTrial), next.filter(isTrial));
  const heldIn = (side: readonly Trial[]): number | null =>
    side.length > 0 ? meanHeld(side) : null;
  return {
    suite: before.suite,
    ...decision,
    base: before,
    next: after,
    difference: before.passRate && after.passRate && rateDifference(tallyOf(base), tallyOf(next)),
    checksHeld: { base: heldIn(trials.base), next: heldIn(trials.next) },
    measures: measuresOf(base, next),
    changedChecks: changedChecks(base, next),
  };
}

/** Throws InputError when the runs have nothing to compare, since silence would read as a pass. */
export function compareReports(base: Report, next: Report, gates: Gates = {}): Comparison {
  const pairing = pairUp(base, next);
  if (pairing.pairs.length === 0) {
    const [left, right] = [pairing.onlyBase, pairing.onlyNext].map(
      (side) => side.map(nameOf).join(", ") || "nothing",
    );
    throw new InputError(
      `The runs have nothing to compare. The base has ${left}; the new one has ${right}.`,
      "Run the same suites in the same mode on both sides. With several agents or models, use the same ones.",
    );
  }
  const warnings = warningsOf(base, next, pairing);
  if (!pairing.pairs.some((pair) => pair.base.some(isTrial) && pair.next.some(isTrial))) {
    throw new InputError(
      ["The runs have nothing to compare, as no suite passed or failed in both.", ...warnings].join(
        " ",
      ),
      "See why with `dhelix-e2e report RUN`, and run those sessions again.",
    );
  }
  const { each, answer, ...grounds } = decide(pairing.pairs.map(contestOf));
  const suites = pairing.pairs.map((pair, at) => compareSuite(pair, each[at] as Decision));
  return {
    formatVersion: 1,
    answer,
    base: comparedRun(base),
    next: comparedRun(next),
    ...grounds,
    gates: applyGates(gates, { next, measures: suites.map(({ measures }) => measures) }),
    lostResults: pairing.pairs.filter(hasLostResults).map(({ next }) => next[0].suite),
    warnings,
    suites,
    ...otherChanges(base, next),
  };
}
