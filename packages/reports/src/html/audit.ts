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

/** Undefined for a run that is no audit, and for one whose answer is how two versions compare. */
export function auditOverview(report: Report) {
  const { sessions } = report;
  if (report.comparison || sessions.length === 0 || !sessions.every(fitsAudit)) return undefined;
  const subject = sessions.some(({ drill }) => drill) ? "drill" : "recording";
  const audit: AuditResult = { subject, report, problems: problemsIn(sessions) };
  const bugs = bugsOf(audit.problems).map((bug) => bugEntry(bug, subject));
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
    headline: auditHeadline(report, bugs),
    counts: countBugs(report, bugs),
    tally: auditTally(audit),
    agents,
    bugs,
    facts: agents.length > 1 ? [] : costs,
    tables: agents.length > 1 ? [totalsSideBySide(report)] : [],
    noResult: reasonLines(open.filter(({ verdict }) => verdict !== "unfinished")),
    notApplicable: notApplicableLines(audit),
  };
}
