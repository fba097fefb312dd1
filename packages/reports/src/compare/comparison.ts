import { groupBy, InputError, knownMean, unique } from "@dhelix-e2e/base";
import { type DriftSummary, driftOf } from "../content/drift.ts";
import { type FindingGroup, findingGroups } from "../content/findings.ts";
import type { Estimate, GroupStatistics, Report, SessionReport } from "../model/schema.ts";
import { checksOf, hasPassed, isTrial, tallyChecks } from "../model/sessions.ts";
import { agentsOf, repliesOf } from "../model/wording.ts";
import { onEachSide, type Sides } from "../statistics/exact-test.ts";
import { groupStatistics } from "../statistics/groups.ts";
import { rateDifference, type Tally } from "../statistics/proportions.ts";
import {
  type Contest,
  type Decision,
  type Decisions,
  decide,
  type Trial,
  trialsOf,
} from "./decide.ts";
import {
  applyGates,
  type GateResult,
  type Gates,
  type Means,
  type Measure,
  measuresOf,
} from "./gates.ts";
import {
  hasLostResults,
  isEdited,
  isThinned,
  nameOf,
  type Pair,
  pairUp,
  warningsOf,
} from "./pairs.ts";
import { type ComparedRewards, compareRewards } from "./rewards.ts";

/** What differs between two runs beside their pass rates. It never decides the answer. */
interface OtherChanges {
  /** The new run's drift that the base run did not have. */
  drift: DriftSummary;
  /** What the rules found in one run and not in the other, among the suites that both have. */
  findings: { added: FindingGroup[]; gone: FindingGroup[] };
}

const keyOf = ({ field, diff }: { field: string; diff: string }): string => `${field}\n${diff}`;

function findingsOnlyIn({ sessions }: Report, other: Report): FindingGroup[] {
  // A report from before the rules has no list, which is not an empty one.
  const examined = other.sessions.filter((session) => session.findings && isTrial(session));
  const suites = new Set(examined.map(({ suite }) => suite));
  const known = findingGroups(examined);
  const agents = new Set(examined.map(({ agent }) => agent));
  const isKnown = ({ agent, finding }: FindingGroup): boolean =>
    known.some(
      (one) => one.finding.rule === finding.rule && (one.agent === agent || !agents.has(agent)),
    );
  const found = findingGroups(sessions.filter(({ suite }) => suites.has(suite)));
  return found.filter((group) => !isKnown(group));
}

function otherChanges(base: Report, next: Report): OtherChanges {
  const known = new Set(base.sessions.flatMap(({ drift }) => drift.map(keyOf)));
  const withNewDrift = next.sessions.map((session) => ({
    ...session,
    drift: session.drift.filter((finding) => !known.has(keyOf(finding))),
  }));
  const findings = { added: findingsOnlyIn(next, base), gone: findingsOnlyIn(base, next) };
  return { drift: driftOf(withNewDrift), findings };
}

const checksPassed = (session: SessionReport): number => checksOf(session).filter(hasPassed).length;
const byVerdictAlone = ({ passed }: Trial): Trial => ({ passed, held: Number(passed) });

const triedIn = (pair: Pair): Sides<SessionReport[]> =>
  onEachSide(pair, (repeats) => repeats.filter(isTrial));

/** What there is to decide about one suite. */
function contestOf(pair: Pair): Contest {
  const tried = triedIn(pair);
  const supplies = onEachSide(tried, (sessions) => groupBy(sessions, ({ replies }) => replies));
  // One script or cassette that gave two results shows that the agent itself varies.
  const repeatsAgree = (resultOf: (session: SessionReport) => unknown): boolean =>
    [...supplies.base, ...supplies.next].every((same) => unique(same.map(resultOf)).length === 1);
  const isFixed =
    pair.base[0].source !== "live" &&
    supplies.base.length === supplies.next.length &&
    repeatsAgree(hasPassed);

  const trials = trialsOf(tried);
  const checksCompare = !isEdited(pair) && (!isFixed || repeatsAgree(checksPassed));
  return {
    ...onEachSide(trials, (side) => (checksCompare ? side : side.map(byVerdictAlone))),
    isFixed,
    isThinned: isThinned(pair),
    isUntestable: [...pair.base, ...pair.next].every(
      ({ verdict, source, notApplicable, leftOut }) =>
        (notApplicable ?? leftOut) !== undefined || (verdict === "unverified" && source !== "live"),
    ),
  };
}

export type ComparedRun = ReturnType<typeof comparedRun>;

export type ChangedCheck = { check: string } & Sides<{ passed: number; of: number }>;

export interface ComparedSuite extends Decision, Sides<GroupStatistics> {
  suite: string;
  /** Of the pass rates, with its 95% interval. Null unless both are of live replies. */
  difference: Estimate | null;
  /** The mean share of the suite's checks that held in a session. */
  checksHeld: Means;
  measures: Record<Measure, Means>;
  /** The steepest fall first. They point to a cause, and are not tested one by one. */
  changedChecks: ChangedCheck[];
}

export interface Comparison extends Decisions, Sides<ComparedRun>, OtherChanges {
  formatVersion: 1;
  /** Those that were asked for. They do not change the `answer`. */
  gates: GateResult[];
  /** The suites in which so many more sessions of the new run have no result that a fall may be hidden. */
  lostResults: string[];
  warnings: string[];
  suites: ComparedSuite[];
  /** For each agent and model that ran Harbor tasks. */
  rewards: ComparedRewards[];
}

function comparedRun({ runId, label, createdAt, sessions }: Report) {
  return {
    runId,
    label,
    createdAt,
    agents: agentsOf(sessions),
    replies: repliesOf(sessions),
    sessions: sessions.length,
  };
}

const tallyOf = ({ counts, trials }: GroupStatistics): Tally => ({ passed: counts.passed, trials });

function changedChecks({ base, next }: Sides<SessionReport[]>): ChangedCheck[] {
  const before = new Map(tallyChecks(base).map(({ check, ...tally }) => [check, tally]));
  const changeOf = ({ base, next }: ChangedCheck): number =>
    next.passed / next.of - base.passed / base.of;
  return tallyChecks(next)
    .flatMap(({ check, ...now }) => {
      const then = before.get(check);
      return then ? [{ check, base: then, next: now }] : [];
    })
    .filter((check) => changeOf(check) !== 0)
    .sort((a, b) => changeOf(a) - changeOf(b));
}

function compareSuite(pair: Pair, decision: Decision): ComparedSuite {
  const { base, next } = onEachSide(pair, groupStatistics);
  const tried = triedIn(pair);
  return {
    suite: base.suite,
    ...decision,
    base,
    next,
    difference: base.passRate && next.passRate && rateDifference(tallyOf(base), tallyOf(next)),
    checksHeld: onEachSide(trialsOf(tried), (side) => knownMean(side.map(({ held }) => held))),
    measures: measuresOf(tried),
    changedChecks: changedChecks(tried),
  };
}

/** How the suites of a comparison are decided. `samples` holds one session of each. */
type Method = (contests: Contest[], samples: SessionReport[]) => ReturnType<typeof decide>;

const inOneLook: Method = (contests) => decide(contests);

/** Throws InputError when the runs have nothing to compare, since silence would read as a pass. */
export function compareReports(
  base: Report,
  next: Report,
  gates: Gates = {},
  method: Method = inOneLook,
): Comparison {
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
  const samples = pairing.pairs.map((pair) => pair.next[0]);
  const { each, answer, ...grounds } = method(pairing.pairs.map(contestOf), samples);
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
    rewards: compareRewards(pairing),
    ...otherChanges(base, next),
  };
}
