/** What an audit found wrong, and the exit code that follows. */
import { EXIT } from "@dhelix-e2e/core";
import {
  type AuditResult,
  isError,
  isTrial,
  newProblems,
  type SentRequests,
  undecided,
} from "@dhelix-e2e/reports";
import type { BaselineMatch } from "./baseline.ts";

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

export interface Audit extends AuditResult {
  baseline?: BaselineMatch & { path: string };
  /** Of the cases, unless it is the usual one. */
  seed?: number;
  /** For each agent, a line on the subjects of which it could take no case. */
  untried?: string[];
  requestsOf?(sessionId: string): SentRequests | null;
}

export function auditExitCode(audit: Audit): number {
  const open = undecided(audit.report);
  if (newProblems(audit).some(isError)) return EXIT.failed;
  if (open.some(({ verdict }) => verdict !== "unverified")) return EXIT.failed;
  return open.length === 0 && audit.report.sessions.some(isTrial) ? EXIT.passed : EXIT.unusable;
}
