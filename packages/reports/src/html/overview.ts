import { groupBy } from "@dhelix-e2e/base";
import type { RunSubject } from "@dhelix-e2e/core";
import type { Comparison } from "../compare/comparison.ts";
import { driftOf } from "../content/drift.ts";
import { distinctFailures, issuesOf, stopReason } from "../content/failure.ts";
import { findingGroups } from "../content/findings.ts";
import { runFacts, runNotes, usageFacts } from "../content/head.ts";
import { troublesOf } from "../content/session-filter.ts";
import { tablesOf } from "../content/tables.ts";
import type { TrendPoint } from "../content/trends.ts";
import { turnSeries } from "../content/turn-series.ts";
import type { Report, SessionReport } from "../model/schema.ts";
import { checksOf, setupOf } from "../model/sessions.ts";
import { caveatsOf, clip, countPassed, describeOutcome } from "../model/wording.ts";

export type SessionRow = ReturnType<typeof rowOf>;
export type Overview = ReturnType<typeof overviewOf>;
export type ComparisonData = ReturnType<typeof comparisonData>;

/** The little of a session that lists need. The rest is unpacked when it is opened. */
function rowOf(session: SessionReport) {
  const { id, suite, verdict, usage, resumed, drift, sandbox } = session;
  const issues = issuesOf(session);
  const issue = issues.find((check) => check.verdict === "failed") ?? issues[0];
  const tags = { resumed, drift: drift.length > 0, "no sandbox": sandbox === "none" };
  return {
    id,
    suite,
    verdict,
    usage,
    ...setupOf(session),
    /** What went wrong first; empty after a pass. */
    problem: clip(stopReason(session) ?? (issue ? `${issue.label}: ${issue.message}` : ""), 300),
    troubles: troublesOf(session),
    checks: countPassed(checksOf(session)),
    tags: Object.entries(tags).flatMap(([tag, applies]) => (applies ? [tag] : [])),
  };
}

export function overviewOf(report: Report) {
  const { runId, verdict, statistics, sessions } = report;
  return {
    kind: "run" as const,
    runId,
    verdict,
    statistics,
    outcome: describeOutcome(sessions),
    caveats: caveatsOf(sessions),
    facts: runFacts(report),
    usage: usageFacts(report),
    notes: runNotes(report),
    /** One session of each distinct failure. */
    failures: distinctFailures(sessions).map((same) => ({
      ...rowOf(same[0]),
      count: same.length,
      reproduce: same[0].reproduce,
    })),
    drift: driftOf(sessions),
    findings: findingGroups(sessions),
    tables: tablesOf(report),
    byTurn: groupBy(sessions, ({ suite }) => suite)
      .map(turnSeries)
      .filter(({ turns }) => turns.length > 0),
    sessions: sessions.map(rowOf),
  };
}

/** Its sessions are those of the new run. */
export function comparisonData(comparison: Comparison, next: Report) {
  return { kind: "comparison" as const, comparison, sessions: next.sessions.map(rowOf) };
}

/** A run as `view` lists it. */
export interface ListedRun extends RunSubject {
  id: string;
  createdAt: string;
  state: "active" | "finished" | "interrupted";
  verdict: Report["verdict"];
  /** Such as "3 passed, 1 running". */
  tally: string;
  note: string | null;
  queue: string | null;
  waiting: number;
  running: { id: string; worker?: string; progress: string }[];
}

export interface RunList {
  total: number;
  /** The newest first. */
  runs: ListedRun[];
  workers: { name: string; queues: string[]; sessions: string[] }[];
  /** Of runs that cannot be read. */
  problems: string[];
}

export interface Trends {
  /** The oldest first. */
  points: TrendPoint[];
  /** How many runs have been read, of how many. The rest come with later requests. */
  read: number;
  total: number;
}
