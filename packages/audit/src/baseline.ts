/** The problems that a project knows of: their file, and how an audit compares with it. */

import { existsSync } from "node:fs";
import { groupBy, InputError } from "@dhelix-e2e/base";
import { formatVersion, nonEmptyText, readDataFile } from "@dhelix-e2e/base/input";
import { checksOf, isTrial, type SessionReport } from "@dhelix-e2e/reports";
import * as z from "zod";
import { isError, isUnsteady, type Problem, STOPPED, steadyReason } from "./problems.ts";
import { updateFile } from "./update-text.ts";

const BASELINE_FORMAT_VERSION = 2;

export const baselineSchema = z.strictObject({
  $schema: z.string().optional(),
  formatVersion: formatVersion(BASELINE_FORMAT_VERSION),
  known: z
    .array(
      z.strictObject({
        agent: nonEmptyText,
        drill: nonEmptyText,
        problem: nonEmptyText.describe("A rule's id, a check's label, or `stopped`."),
        reason: nonEmptyText
          .optional()
          .describe("Why it stopped. An update fills it in; until then, any stop is known."),
        unsteady: z
          .boolean()
          .optional()
          .describe("It shows only in some runs, so no run counts it as mended."),
        note: z.string().optional().describe("For people. An update keeps it."),
      }),
    )
    .default([]),
  applied: z
    .record(z.string(), z.array(nonEmptyText))
    .optional()
    .describe(
      "By agent, the drills that it could take. One that no longer applies is a new problem.",
    ),
});

export type Baseline = z.output<typeof baselineSchema>;
export type KnownProblem = Baseline["known"][number];

export const EMPTY_BASELINE: Baseline = { formatVersion: BASELINE_FORMAT_VERSION, known: [] };

/** An audit's errors beside a baseline. */
export interface BaselineMatch {
  known: Problem[];
  /** Listed, and gone from a drill that ran to its end. */
  mended: KnownProblem[];
}

const keyOf = ({ agent, drill, problem, reason }: KnownProblem): string =>
  JSON.stringify([agent, drill, problem, reason]);

function entryOf(problem: Problem): KnownProblem {
  const { session, id, message } = problem;
  const entry: KnownProblem = { agent: session.agent, drill: session.suite, problem: id };
  if (isUnsteady(problem)) entry.unsteady = true;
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

/** Drills that the agent could take and now cannot, as when it has lost a tool. */
export function lostDrills(
  { applied = {} }: Baseline,
  sessions: readonly SessionReport[],
): Problem[] {
  const before = new Map(Object.entries(applied));
  return sessions
    .filter(
      ({ agent, suite, notApplicable }) => notApplicable && before.get(agent)?.includes(suite),
    )
    .map((session) => ({
      session,
      id: "no longer applies",
      severity: "error",
      message: `It applied when the baseline was written, and now does not: ${session.notApplicable}`,
    }));
}

function appliedAfter(
  { applied = {} }: Baseline,
  sessions: readonly SessionReport[],
): Baseline["applied"] {
  const byAgent = new Map(Object.entries(applied));
  for (const session of sessions) {
    const drills = new Set(byAgent.get(session.agent));
    if (isTrial(session)) drills.add(session.suite);
    else if (session.notApplicable) drills.delete(session.suite);
    byAgent.set(session.agent, [...drills].sort());
  }
  return Object.fromEntries(byAgent);
}

export function matchBaseline(
  baseline: Baseline,
  sessions: readonly SessionReport[],
  problems: readonly Problem[],
): BaselineMatch {
  const errors = problems.filter(isError);
  const found = errors.map(entryOf);
  const isListed = (problem: Problem): boolean =>
    baseline.known.some((entry) => covers(entry, entryOf(problem)));
  const knownStops = errors.filter((problem) => problem.id === STOPPED && isListed(problem));
  const finished = sessions.filter(ranToItsEnd);
  const wasTried = ({ agent, drill }: KnownProblem): boolean =>
    finished.some((session) => session.agent === agent && session.suite === drill);
  return {
    known: errors.filter(
      (problem) => isListed(problem) || knownStops.some((stop) => followsFrom(stop, problem)),
    ),
    mended: baseline.known.filter(
      (entry) => !entry.unsteady && !found.some((one) => covers(entry, one)) && wasTried(entry),
    ),
  };
}

/** Adds what is new and removes what is mended. Entries for other agents and drills stay. Sorted, for small diffs. */
export function updatedBaseline(
  baseline: Baseline,
  { mended }: BaselineMatch,
  problems: readonly Problem[],
  sessions: readonly SessionReport[],
): Baseline {
  const found = problems.filter(isError).map(entryOf);
  const kept = baseline.known
    .filter((entry) => !mended.includes(entry))
    .map((entry) => ({ ...found.find((one) => covers(entry, one)), ...entry }));
  const all = [...kept, ...found];
  const known = groupBy(all, keyOf).map(([first]) => first);
  known.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  const applied = appliedAfter(baseline, sessions);
  return { $schema: baseline.$schema, formatVersion: BASELINE_FORMAT_VERSION, known, applied };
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
