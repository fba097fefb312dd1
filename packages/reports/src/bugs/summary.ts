/** What an audit says around its bugs: its headline, its tally, and what it could not judge. */
import { groupBy, unique } from "@dhelix-e2e/base";
import type { Report, SessionReport } from "../model/schema.ts";
import { isNotApplicable, isTrial } from "../model/sessions.ts";
import { agentsOf, counted, formatTime } from "../model/wording.ts";
import { kindOfCase } from "./bugs.ts";
import { type AuditSubject, type BugEntry, nameDrills, nameSome } from "./entries.ts";
import { casesBegun, checksOfCases, isError, type Problem } from "./problems.ts";

export interface AuditResult {
  subject: AuditSubject;
  report: Report;
  problems: Problem[];
  baseline?: { known: readonly Problem[] };
}

/** The problems that neither the baseline nor their suite's own mark accounts for. */
export function newProblems({ problems, baseline }: AuditResult): Problem[] {
  return problems.filter(
    (problem) => !problem.session.knownFailure && !baseline?.known.includes(problem),
  );
}

export const standingOf = (session: SessionReport): string =>
  isNotApplicable(session) ? "not applicable" : session.verdict;

/** The sessions that say nothing about the agent, although they applied to it. */
export function undecided({ sessions }: Report): SessionReport[] {
  return sessions.filter((session) => !isTrial(session) && !isNotApplicable(session));
}

/** Such as "2 errors, 1 warning". */
export function countBugs({ report, baseline }: AuditResult, entries: readonly BugEntry[]): string {
  const knowsSome = baseline || report.sessions.some(({ knownFailure }) => knownFailure);
  const noun = knowsSome ? "new error" : "error";
  const errors = entries.filter(isError).length;
  const warnings = entries.length - errors;
  const open = undecided(report).length;
  const counts = [
    errors > 0 ? counted(errors, noun) : `no ${noun}s`,
    ...(warnings > 0 ? [counted(warnings, "warning")] : []),
    ...(open > 0 ? [`${open} with no result`] : []),
  ];
  return counts.join(", ");
}

export function auditHeadline(audit: AuditResult, entries: readonly BugEntry[]): string {
  const agents = agentsOf(audit.report.sessions);
  const who = agents.length === 1 ? agents[0] : counted(agents.length, "agent");
  return `Audit of ${who}: ${countBugs(audit, entries)}`;
}

/** Such as "90 cases in 12 sessions in 40s: 9 passed, 3 failed." */
export function auditTally({ report: { sessions, usage }, subject }: AuditResult): string {
  const standings = groupBy(sessions, standingOf)
    .sort((a, b) => b.length - a.length)
    .map((same) => `${same.length} ${standingOf(same[0])}`);
  const time = usage.durationMs ? ` in ${formatTime(usage.durationMs)}` : "";
  const cases = unique(
    sessions.flatMap((one) =>
      (one.drill?.cases ? casesBegun(one) : [one.suite]).map((id) => one.agent + id),
    ),
  );
  const what = sessions.some(({ drill }) => drill?.cases)
    ? `${counted(cases.length, "case")} in ${counted(sessions.length, "session")}`
    : counted(sessions.length, subject);
  return `${what}${time}: ${standings.join(", ")}.`;
}

/** Sessions with the same message take one line. */
export function reasonLines(sessions: readonly SessionReport[]): string[] {
  return groupBy(sessions, ({ agent, message }) => [agent, message]).map((same) => {
    const [{ agent, notApplicable, verdict, message }] = same;
    return `${nameDrills(same)} (${agent}): ${notApplicable ?? `${verdict}. ${message}`}`;
  });
}

/** The cases that no session judged, although the sessions that held them gave a verdict. */
function unjudgedLines({ report, problems }: AuditResult): string[] {
  return groupBy(report.sessions.filter(isTrial), ({ agent }) => agent).flatMap((own) => {
    const failed = problems.filter(({ session }) => own.includes(session));
    const judged = new Set([...own.flatMap(checksOfCases), ...failed].map((one) => one.case));
    const left = unique(own.flatMap(({ drill }) => drill?.cases ?? [])).filter(
      (id) => !judged.has(id),
    );
    const what = `${counted(left.length, "case")} missed the hard spot, or came after a stop`;
    return left.length > 0
      ? [`${nameSome(unique(left.map(kindOfCase)))} (${own[0].agent}): ${what}`]
      : [];
  });
}

export function notApplicableLines(audit: AuditResult): string[] {
  return [...reasonLines(audit.report.sessions.filter(isNotApplicable)), ...unjudgedLines(audit)];
}
