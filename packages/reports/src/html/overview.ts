import { groupBy } from "@dhelix-e2e/base";
import type { BugEntry } from "../bugs/entries.ts";
import { type AuditResult, reasonLines, standingOf } from "../bugs/summary.ts";
import type { Comparison } from "../compare/comparison.ts";
import {
  comparisonLines,
  comparisonTables,
  comparisonWarnings,
  headlineOfRun,
} from "../compare/run-wording.ts";
import { comparisonsIn } from "../compare/versions.ts";
import { driftOf } from "../content/drift.ts";
import { distinctFailures, issuesOf, stopReason } from "../content/failure.ts";
import { findingGroups } from "../content/findings.ts";
import { runFacts, runNotes, usageFacts } from "../content/head.ts";
import { troublesOf } from "../content/session-filter.ts";
import { tablesOf } from "../content/tables.ts";
import { turnSeries } from "../content/turn-series.ts";
import type { Report, SessionReport } from "../model/schema.ts";
import { checksOf, isNotApplicable, setupOf } from "../model/sessions.ts";
import { caveatsOf, clip, countPassed, describeOutcome } from "../model/wording.ts";
import { auditOverview } from "./audit.ts";

export type SessionRow = ReturnType<typeof rowOf>;
export type Overview = ReturnType<typeof overviewOf>;
export type ComparisonData = ReturnType<typeof comparisonData>;

/** The little of a session that lists need. The rest is unpacked when it is opened. */
function rowOf(session: SessionReport, bugs: readonly BugEntry[] = []) {
  const { id, suite, usage, resumed, drift, sandbox } = session;
  const issues = issuesOf(session);
  const issue = issues.find((check) => check.verdict === "failed") ?? issues[0];
  const tags = {
    resumed,
    drift: drift.length > 0,
    "no sandbox": sandbox === "none",
    "known failure": session.knownFailure,
  };
  return {
    id,
    suite,
    verdict: standingOf(session),
    usage,
    ...setupOf(session),
    /** What went wrong first; empty after a pass. */
    problem: clip(stopReason(session) ?? (issue ? `${issue.label}: ${issue.message}` : ""), 300),
    troubles: troublesOf(
      session,
      bugs.filter(({ sessions }) => sessions.includes(id)),
    ),
    checks: countPassed(checksOf(session)),
    tags: Object.entries(tags).flatMap(([tag, applies]) => (applies ? [tag] : [])),
  };
}

export function overviewOf(report: Report, judged?: AuditResult) {
  const { runId, verdict, statistics, sessions } = report;
  const versions = comparisonsIn(report);
  const audit = auditOverview(report, judged);
  const applicable = sessions.filter((session) => !isNotApplicable(session));
  return {
    kind: "run" as const,
    runId,
    label: report.label,
    audit,
    notApplicable: audit?.notApplicable ?? reasonLines(sessions.filter(isNotApplicable)),
    verdict,
    statistics,
    outcome: describeOutcome(sessions),
    caveats: caveatsOf(sessions),
    comparison: report.comparison && {
      headline: headlineOfRun(report),
      lines: comparisonLines(report),
      tables: comparisonTables(versions),
    },
    facts: runFacts(report),
    usage: usageFacts(report),
    notes: [...comparisonWarnings(versions), ...runNotes(report)],
    /** One session of each distinct failure. */
    failures: distinctFailures(applicable).map((same) => ({
      ...rowOf(same[0]),
      count: same.length,
      reproduce: same[0].reproduce,
      rerecord: same[0].verdict === "diverged" ? same[0].rerecord : null,
    })),
    drift: driftOf(sessions),
    findings: findingGroups(sessions),
    tables: tablesOf(report),
    byTurn: groupBy(sessions, ({ suite }) => suite)
      .map(turnSeries)
      .filter(({ turns }) => turns.length > 0),
    sessions: sessions.map((session) => rowOf(session, audit?.bugs)),
  };
}

/** Its sessions are those of the new run. */
export function comparisonData(comparison: Comparison, next: Report) {
  return {
    kind: "comparison" as const,
    comparison,
    sessions: next.sessions.map((session) => rowOf(session)),
  };
}
