/** What an audit found wrong, and the exit code that follows. */
import { groupBy } from "@dhelix-e2e/base";
import { EXIT, NO_FINDINGS } from "@dhelix-e2e/core";
import {
  checksOf,
  type FindingReport,
  isTrial,
  type Report,
  type SessionReport,
  stopReason,
} from "@dhelix-e2e/reports";
import type { BaselineMatch } from "./baseline.ts";

/** The id of the problem of a session that failed by a crash, a limit or a turn that did not complete. */
export const STOPPED = "stopped";

/** One thing wrong in one session. */
export interface Problem {
  session: SessionReport;
  /** What it is called in every audit: a rule's id, a check's label, or `stopped`. */
  id: string;
  severity: FindingReport["severity"];
  message: string;
  /** Present when a rule found it. */
  finding?: FindingReport;
  /** A check failed only because a call got no result. */
  isUnanswered?: boolean;
}

/** Takes a path, an address, and a word with a digit in it. Leaves the numbers in "Turn 2" and "code 1". */
const VARIES = /(?<!\S)(?<!\b(?:Turn|code) )(?=\S*[\d/])\S+/g;
const MAX_REASON = 300;

/**
 * Why a session stopped, in words that are the same each time that it stops so. The line after a colon is the agent's
 * own error, unless it is the start of a screen.
 */
export function steadyReason(message: string): string {
  const [first = "", second = ""] = message.split("\n");
  const quotesError = first.endsWith(":") && !first.endsWith("Its screen ended with:");
  const reason = quotesError ? `${first} ${second}` : first;
  return reason
    .slice(0, 10 * MAX_REASON)
    .replace(/\s+/g, " ")
    .replace(VARIES, "…")
    .slice(0, MAX_REASON)
    .trim();
}

export const isError = ({ severity }: Problem): boolean => severity === "error";

/** Whether it did not come again when its drill was run once more. */
export const isUnsteady = ({ session, id }: Problem): boolean =>
  session.drill?.secondRun?.unsteady.includes(id) ?? false;

/** A session that stopped short of its hard spot has failed for that alone. */
export const missedHardSpot = (session: SessionReport): boolean =>
  checksOf(session).some(({ hardSpot, verdict }) => hardSpot && verdict !== "passed");

export function problemsOf(session: SessionReport): Problem[] {
  const kinds = groupBy(session.findings ?? [], ({ rule, severity }) => [rule, severity]);
  const problems: Problem[] = kinds.map(([finding]) => {
    const { rule: id, severity, message } = finding;
    return { session, id, severity, message, finding };
  });
  if (session.verdict !== "failed") return problems;

  const reason = stopReason(session);
  if (reason !== undefined) {
    problems.push({ session, id: STOPPED, severity: "error", message: reason });
  }
  if (reason !== undefined && missedHardSpot(session)) return problems;
  const hasErrorFinding = problems.some((problem) => problem.finding && isError(problem));
  for (const { type, label, verdict, message, data } of checksOf(session)) {
    if (verdict !== "failed" || (type === NO_FINDINGS && hasErrorFinding)) continue;
    const isUnanswered = data?.unanswered !== undefined;
    problems.push({
      session,
      id: label,
      severity: "error",
      message: `${label}: ${message}`,
      isUnanswered,
    });
  }
  return problems;
}

export interface Audit {
  /** What each of the report's sessions is. */
  subject: "drill" | "conversation" | "recording";
  report: Report;
  problems: Problem[];
  baseline?: BaselineMatch & { path: string };
  /** Of the generated conversations. */
  seed?: number;
}

/** The problems that the baseline does not list. */
export function newProblems({ problems, baseline }: Audit): Problem[] {
  return problems.filter((problem) => !baseline?.known.includes(problem));
}

/** The sessions that say nothing about the agent, although they applied to it. */
export function undecided({ sessions }: Report): SessionReport[] {
  return sessions.filter((session) => !isTrial(session) && session.notApplicable === undefined);
}

export function auditExitCode(audit: Audit): number {
  const open = undecided(audit.report);
  if (newProblems(audit).some(isError)) return EXIT.failed;
  if (open.some(({ verdict }) => verdict !== "unverified")) return EXIT.failed;
  return open.length === 0 && audit.report.sessions.some(isTrial) ? EXIT.passed : EXIT.unusable;
}
