/** The problems that a project knows of: their file, and how an audit compares with it. */

import { existsSync } from "node:fs";
import { type Group, groupBy, InputError } from "@dhelix-e2e/base";
import { formatVersion, nonEmptyText, readDataFile } from "@dhelix-e2e/base/input";
import {
  checksOf,
  drillName,
  isError,
  isTrial,
  type Problem,
  type SessionReport,
  STOPPED,
} from "@dhelix-e2e/reports";
import * as z from "zod";
import { coversBug, mendedBugs, newBugs, standsFor } from "./known-bugs.ts";
import { steadyReason } from "./problems.ts";
import { updateFile } from "./update-text.ts";

const BASELINE_FORMAT_VERSION = 3;

const remarks = {
  unsteady: z
    .boolean()
    .optional()
    .describe("It shows only in some runs, so no run counts it as mended."),
  note: z.string().optional().describe("For people. An update keeps it."),
};

const knownProblem = z.strictObject({
  agent: nonEmptyText.describe("The id of the agent that has the problem."),
  drill: nonEmptyText.describe("The id of the drill that shows it."),
  problem: nonEmptyText.describe("A rule's id, a check's label, or `stopped`."),
  reason: nonEmptyText
    .optional()
    .describe("Why it stopped. An update fills it in; until then, any stop is known."),
  ...remarks,
});

const knownBug = z.strictObject({
  agent: nonEmptyText.describe("The id of the agent that has the bug."),
  bug: nonEmptyText.describe("Its id in the report."),
  ...remarks,
});

export const baselineSchema = z.strictObject({
  $schema: z.string().optional().describe("The JSON Schema, for an editor."),
  formatVersion: formatVersion(BASELINE_FORMAT_VERSION),
  known: z
    .array(knownProblem)
    .default([])
    .describe(
      "The problems that drills find. An entry for a rule also covers that rule in the sessions of the laws.",
    ),
  bugs: z
    .array(knownBug)
    .optional()
    .describe(
      "Those that the laws find. An entry covers every case of its subject with at least those traits and that symptom. One for a rule covers that rule in any session.",
    ),
  applied: z
    .record(z.string(), z.array(nonEmptyText))
    .optional()
    .describe(
      "By agent, the drills and subjects that it could take. One that no longer applies is a new problem.",
    ),
});

export type Baseline = z.output<typeof baselineSchema>;
export type KnownProblem = z.output<typeof knownProblem>;
export type KnownBug = z.output<typeof knownBug>;

export const EMPTY_BASELINE: Baseline = { formatVersion: BASELINE_FORMAT_VERSION, known: [] };

/** An audit's errors beside a baseline. */
export interface BaselineMatch {
  known: Problem[];
  /** Listed, and gone from a drill that ran to its end. */
  mended: (KnownProblem | KnownBug)[];
}

const keyOf = ({ agent, drill, problem, reason }: KnownProblem): string =>
  JSON.stringify([agent, drill, problem, reason]);

function entryOf(problem: Problem): KnownProblem {
  const { session, id, message } = problem;
  const entry: KnownProblem = { agent: session.agent, drill: session.suite, problem: id };
  if (problem.isUnsteady) entry.unsteady = true;
  return id === STOPPED ? { ...entry, reason: steadyReason(message) } : entry;
}

/** Version 1 did not say why a drill stopped, so an entry with no reason covers any. */
const covers = (listed: KnownProblem, found: KnownProblem): boolean =>
  keyOf({ ...listed, reason: listed.reason ?? found.reason }) === keyOf(found);

/** A session that stopped early, or did not apply, never met what it would have found later. */
function ranToItsEnd({ verdict, turns, totalTurns }: SessionReport): boolean {
  const completed = turns.filter(({ status }) => status === "completed").length;
  return verdict === "passed" || (verdict === "failed" && completed === totalTurns);
}

/** The checks of the turn that a stop cut short fail for that stop. */
function followsFrom({ session }: Problem, problem: Problem): boolean {
  const turns = session.turns.filter(({ status }) => status !== "completed");
  const labels = checksOf({ ...session, turns, checks: [] }).map(({ label }) => label);
  return problem.session === session && labels.includes(problem.id);
}

/** Each drill, and each subject of a law, with the sessions that an agent had of it. */
const byName = (sessions: readonly SessionReport[]): Group<SessionReport>[] =>
  groupBy(sessions, (one) => [one.agent, drillName(one)]);

/** What the agent could take and now cannot, as when it has lost a tool. */
export function lostDrills(
  { applied = {} }: Baseline,
  sessions: readonly SessionReport[],
): Problem[] {
  const before = new Map(Object.entries(applied));
  return byName(sessions)
    .filter((same) => same.every((one) => one.notApplicable))
    .filter(([session]) => before.get(session.agent)?.includes(drillName(session)))
    .map(([session]) => ({
      session,
      id: "no longer applies",
      bug: drillName(session),
      rank: "misled",
      severity: "error",
      message: `It applied when the baseline was written, and now does not: ${session.notApplicable}`,
    }));
}

function appliedAfter(
  { applied = {} }: Baseline,
  sessions: readonly SessionReport[],
): Baseline["applied"] {
  const byAgent = new Map(Object.entries(applied));
  for (const same of byName(sessions)) {
    const [{ agent }] = same;
    const name = drillName(same[0]);
    const names = new Set(byAgent.get(agent));
    if (same.some(isTrial)) names.add(name);
    else if (same.every((one) => one.notApplicable)) names.delete(name);
    byAgent.set(agent, [...names].sort());
  }
  return Object.fromEntries(byAgent);
}

/** Whether the baseline lists it: as a bug, or as a problem of its own drill or of one that its case stands for. */
export function isListed({ known, bugs = [] }: Baseline, problem: Problem): boolean {
  if (bugs.some((entry) => coversBug(entry, problem))) return true;
  const isOfLaw = problem.session.drill?.cases !== undefined;
  return known.some((entry) =>
    isOfLaw ? standsFor(entry, problem) : covers(entry, entryOf(problem)),
  );
}

/** `isWhole` says that every law was tried, at no less than the default depth. */
export function matchBaseline(
  baseline: Baseline,
  sessions: readonly SessionReport[],
  problems: readonly Problem[],
  isWhole = false,
): BaselineMatch {
  const errors = problems.filter(isError);
  const found = errors.map(entryOf);
  const knownStops = errors.filter(
    (problem) => problem.id === STOPPED && isListed(baseline, problem),
  );
  const finished = sessions.filter(ranToItsEnd);
  const wasTried = ({ agent, drill }: KnownProblem): boolean =>
    finished.some((session) => session.agent === agent && session.suite === drill);
  return {
    known: errors.filter(
      (problem) =>
        isListed(baseline, problem) || knownStops.some((stop) => followsFrom(stop, problem)),
    ),
    mended: [
      ...baseline.known.filter(
        (entry) => !found.some((one) => covers(entry, one)) && wasTried(entry),
      ),
      ...(isWhole ? mendedBugs(baseline, sessions, errors) : []),
    ].filter(({ unsteady }) => !unsteady),
  };
}

/** Adds what is new and removes what is mended. Entries for other agents and drills stay. Sorted, for small diffs. */
export function updatedBaseline(
  baseline: Baseline,
  { mended }: BaselineMatch,
  problems: readonly Problem[],
  sessions: readonly SessionReport[],
): Baseline {
  const errors = problems.filter(isError);
  const found = errors.filter(({ session }) => !session.drill?.cases).map(entryOf);
  const bugs = [
    ...(baseline.bugs ?? []).filter((entry) => !mended.includes(entry)),
    ...newBugs(errors.filter((one) => one.session.drill?.cases && !isListed(baseline, one))),
  ];
  const kept = baseline.known
    .filter((entry) => !mended.includes(entry))
    .map((entry) => ({ ...found.find((one) => covers(entry, one)), ...entry }));
  const all = [...kept, ...found];
  const known = groupBy(all, keyOf).map(([first]) => first);
  known.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  const applied = appliedAfter(baseline, sessions);
  return {
    $schema: baseline.$schema,
    formatVersion: BASELINE_FORMAT_VERSION,
    known,
    bugs,
    applied,
  };
}

/** Throws InputError. A file that is about to be written need not exist. */
export function readBaseline(path: string, isUpdate: boolean): Baseline {
  if (existsSync(path)) return readDataFile(path, baselineSchema);
  if (isUpdate) return EMPTY_BASELINE;
  throw new InputError(
    `The baseline ${path} does not exist.`,
    "Write it by adding --update-baseline, or check the path.",
  );
}

/** As YAML if the name says so, and otherwise as JSON. The file's comments stay. */
export function writeBaseline(path: string, baseline: Baseline): void {
  const fix = "Give --baseline the path of a file in a writable folder.";
  updateFile(path, baseline, /\.ya?ml$/i.test(path), fix);
}
