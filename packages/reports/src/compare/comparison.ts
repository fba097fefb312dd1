import { InputError } from "@dhelix-e2e/base/errors";
import { groupBy, unique } from "@dhelix-e2e/base/lists";
import type { Estimate, GroupStatistics, Report } from "../model/schema.ts";
import { hasPassed, isTrial, tallyChecks } from "../model/sessions.ts";
import { agentsOf, counted, describeSetup, repliesOf } from "../model/wording.ts";
import { groupStatistics } from "../statistics/groups.ts";
import { rateDifference, type Tally } from "../statistics/proportions.ts";
import { type OtherChanges, otherChanges } from "./changes.ts";
import { type Answer, type Decision, decide } from "./decide.ts";
import { type Pairing, pairUp, type Repeats } from "./pairs.ts";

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
  /** The steepest fall first. They point to a cause, and are not tested one by one. */
  changedChecks: ChangedCheck[];
}

export interface Comparison extends OtherChanges {
  formatVersion: 1;
  answer: Answer;
  base: ComparedRun;
  next: ComparedRun;
  threshold: number;
  together: Decision | null;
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

/** One script or cassette that gave two verdicts shows that the agent itself varies. */
function isFixed(repeats: Repeats): boolean {
  const bySupply = groupBy(repeats.filter(isTrial), ({ replies }) => replies);
  return (
    repeats[0].source !== "live" &&
    bySupply.every((same) => unique(same.map(hasPassed)).length === 1)
  );
}

const suppliesOf = (repeats: Repeats): number =>
  groupBy(repeats.filter(isTrial), ({ replies }) => replies).length;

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

const nameOf = ([first]: Repeats): string => `${first.suite} (${describeSetup(first)})`;

function warningsOf(base: Report, next: Report, { pairs, onlyBase, onlyNext }: Pairing): string[] {
  const edited = pairs.filter((pair) => pair.base[0].suiteDigest !== pair.next[0].suiteDigest);
  const ofSide = (side: string, { sessions }: Report, unpaired: readonly Repeats[]): string[] => {
    const apart = sessions.filter((session) => !isTrial(session) || session.source === "mixed");
    const reasons = groupBy(apart, (session) => (isTrial(session) ? "" : session.verdict)).map(
      (same) =>
        counted(same.length, `${isTrial(same[0]) ? "partly replayed" : same[0].verdict} session`),
    );
    return [
      ...unpaired.map(
        (repeats) => `${nameOf(repeats)} is only in the ${side} run, and was not compared.`,
      ),
      ...(apart.length > 0 ? [`Left out of the ${side} run: ${reasons.join(", ")}.`] : []),
    ];
  };
  const moved = pairs.filter((pair) => pair.base[0].image !== pair.next[0].image);
  return unique([
    ...moved.map(
      ({ base: [before], next: [after] }) =>
        `The image of ${before.suite} differs between the runs: ${before.image ?? "none"}, then ${after.image ?? "none"}. A change may come from that.`,
    ),
    ...edited.map(
      ({ base: [{ suite }] }) =>
        `The suite ${suite} differs between the runs, in its prompts, checks, limits or starting files. A change may come from that.`,
    ),
    ...(base.runId === next.runId ? ["Both sides are the same run."] : []),
    ...ofSide("base", base, onlyBase),
    ...ofSide("new", next, onlyNext),
  ]);
}

/** Throws InputError when the runs have nothing to compare, since silence would read as a pass. */
export function compareReports(base: Report, next: Report): Comparison {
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
  const { answer, threshold, together, each } = decide(
    pairing.pairs.map((pair) => ({
      base: tallyOf(pair.base),
      next: tallyOf(pair.next),
      isFixed:
        isFixed(pair.base) && isFixed(pair.next) && suppliesOf(pair.base) === suppliesOf(pair.next),
    })),
  );
  const suites = pairing.pairs.map((pair, at): ComparedSuite => {
    const before = groupStatistics(pair.base);
    const after = groupStatistics(pair.next);
    return {
      suite: before.suite,
      ...(each[at] as Decision),
      base: before,
      next: after,
      difference:
        before.passRate && after.passRate && rateDifference(tallyOf(pair.base), tallyOf(pair.next)),
      changedChecks: changedChecks(pair.base, pair.next),
    };
  });
  const runs = { base: comparedRun(base), next: comparedRun(next) };
  return {
    formatVersion: 1,
    answer,
    ...runs,
    threshold,
    together,
    warnings,
    suites,
    ...otherChanges(base, next),
  };
}
