import { groupBy } from "@dhelix-e2e/base";
import type { RunSubject } from "@dhelix-e2e/core";
import type { Comparison } from "../compare/comparison.ts";
import { type DriftSummary, driftOf } from "../content/drift.ts";
import { distinctFailures, issuesOf, stopReason } from "../content/failure.ts";
import { type FindingGroup, findingGroups } from "../content/findings.ts";
import { type Fact, runFacts, runNotes, usageFacts } from "../content/head.ts";
import { type Filterable, troublesOf } from "../content/session-filter.ts";
import type { Table } from "../content/table.ts";
import { tablesOf } from "../content/tables.ts";
import type { TrendPoint } from "../content/trends.ts";
import { type TurnSeries, turnSeries } from "../content/turn-series.ts";
import type { GroupStatistics, Report, SessionReport } from "../model/schema.ts";
import { checksOf, setupOf } from "../model/sessions.ts";
import { caveatsOf, clip, countPassed, describeOutcome } from "../model/wording.ts";

/** The little of a session that lists need. The rest is unpacked when it is opened. */
export interface SessionRow extends Filterable, Pick<SessionReport, "usage"> {
  /** What went wrong first; empty after a pass. */
  problem: string;
  checks: string;
}

export interface Overview {
  kind: "run";
  runId: string;
  verdict: Report["verdict"];
  outcome: string;
  caveats: string[];
  facts: Fact[];
  usage: Fact[];
  notes: string[];
  /** One session of each distinct failure. */
  failures: (SessionRow & { count: number; reproduce: string })[];
  drift: DriftSummary;
  findings: FindingGroup[];
  statistics: GroupStatistics[];
  tables: Table[];
  byTurn: TurnSeries[];
  sessions: SessionRow[];
}

export interface ComparisonData {
  kind: "comparison";
  comparison: Comparison;
  /** Those of the new run. */
  sessions: SessionRow[];
}

function rowOf(session: SessionReport): SessionRow {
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
    problem: clip(stopReason(session) ?? (issue ? `${issue.label}: ${issue.message}` : ""), 300),
    troubles: troublesOf(session),
    checks: countPassed(checksOf(session)),
    tags: Object.entries(tags).flatMap(([tag, applies]) => (applies ? [tag] : [])),
  };
}

export function overviewOf(report: Report): Overview {
  const { runId, verdict, statistics, sessions } = report;
  return {
    kind: "run",
    runId,
    verdict,
    statistics,
    outcome: describeOutcome(sessions),
    caveats: caveatsOf(sessions),
    facts: runFacts(report),
    usage: usageFacts(report),
    notes: runNotes(report),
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

export function comparisonData(comparison: Comparison, next: Report): ComparisonData {
  return { kind: "comparison", comparison, sessions: next.sessions.map(rowOf) };
}

/** A run as `view` lists it. */
export interface ListedRun extends RunSubject {
  id: string;
  createdAt: string;
  phase: "active" | "finished" | "interrupted";
  verdict: Report["verdict"];
  /** Such as "3 passed, 1 running". */
  tally: string;
  note?: string;
  queue?: string;
  waiting: number;
  running: { id: string; worker?: string; progress: string }[];
}

export interface RunList {
  total: number;
  /** The newest first. */
  runs: ListedRun[];
  workers: { name: string; queues: string[]; running: number }[];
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
