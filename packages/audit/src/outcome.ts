import { EXIT } from "@dhelix-e2e/core";
import { isTrial, type Report, type SessionReport } from "@dhelix-e2e/reports";
import type { BaselineMatch } from "./baseline.ts";
import { isError, type Problem } from "./problems.ts";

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
