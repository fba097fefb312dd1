// What the page of an audit shows, beside what that of any run does.
import { unique } from "@dhelix-e2e/base";
import { worstOf } from "@dhelix-e2e/core";
import { bugsOf, problemsIn } from "../bugs/bugs.ts";
import { bugEntry } from "../bugs/entries.ts";
import { isError } from "../bugs/problems.ts";
import { steadyCacheableShare, totalsSideBySide } from "../bugs/side-by-side.ts";
import {
  type AuditResult,
  auditHeadline,
  auditTally,
  countBugs,
  newProblems,
  notApplicableLines,
  reasonLines,
  undecided,
} from "../bugs/summary.ts";
import { describeFixedTokens } from "../content/findings.ts";
import type { Fact } from "../content/head.ts";
import type { Report, SessionReport } from "../model/schema.ts";
import { isTrial } from "../model/sessions.ts";

export type AuditOverview = NonNullable<ReturnType<typeof auditOverview>>;

/** A replay that diverged is no bug of an audit, so the list of bugs would hide it. */
const fitsAudit = ({ kind, verdict }: SessionReport): boolean =>
  kind === "drill" && verdict !== "diverged";

/**
 * Undefined for a run that is no audit, and for one whose answer is how two versions compare. A run does not store its
 * baseline, so only the audit that had one can give `judged`.
 */
export function auditOverview(report: Report, judged?: AuditResult) {
  const { sessions } = report;
  if (report.comparison || sessions.length === 0 || !sessions.every(fitsAudit)) return undefined;
  const subject = sessions.some(({ drill }) => drill) ? "drill" : "recording";
  const audit: AuditResult = judged ?? { subject, report, problems: problemsIn(sessions) };
  const fresh = newProblems(audit);
  const bugs = bugsOf(fresh).map((bug) => bugEntry(bug, subject));
  const known = bugsOf(audit.problems.filter((problem) => !fresh.includes(problem)));
  const agents = unique(sessions.map(({ agent }) => agent));
  const open = undecided(report);
  const ofTrials = bugs.some(isError) ? "failed" : "passed";
  const costs: Fact[] = [
    ["Fixed tokens", describeFixedTokens(sessions)],
    ["Cacheable share", steadyCacheableShare(sessions)],
  ];
  return {
    verdict: worstOf([
      sessions.some(isTrial) ? ofTrials : "unverified",
      ...open.map(({ verdict }) => verdict),
    ]),
    headline: auditHeadline(audit, bugs),
    counts: countBugs(audit, bugs),
    tally: auditTally(audit),
    agents,
    bugs,
    known: known.map((bug) => bugEntry(bug, subject)),
    facts: agents.length > 1 ? [] : costs,
    tables: agents.length > 1 ? [totalsSideBySide(report)] : [],
    noResult: reasonLines(open.filter(({ verdict }) => verdict !== "unfinished")),
    notApplicable: notApplicableLines(audit),
  };
}
