import type { SessionEnd } from "./events.ts";
import type { SessionStop } from "./stop.ts";
import { allChecks, type SessionSummary } from "./summary.ts";

function gradedVerdict(summary: SessionSummary): Pick<SessionEnd, "verdict" | "message"> {
  const checks = allChecks(summary);
  const completed = summary.turns.filter((turn) => turn.status === "completed").length;
  if (completed !== summary.start?.totalTurns) {
    return { verdict: "failed", message: "Not every turn completed." };
  }
  for (const verdict of ["failed", "unverified"] as const) {
    const found = checks.filter((check) => check.verdict === verdict);
    if (found.length === 0) continue;
    return {
      verdict,
      message: `${found.length} of ${checks.length} checks ${verdict}. First: ${found[0]?.message}`,
    };
  }
  if (checks.length === 0) {
    return { verdict: "unverified", message: "No check ran. Add checks to the suite." };
  }
  return { verdict: "passed", message: `${checks.length} of ${checks.length} checks passed.` };
}

/** The only place where a session becomes `passed`. */
export function decideVerdict(
  summary: SessionSummary,
  stop: SessionStop | undefined,
): Omit<SessionEnd, "workDigest"> {
  if (!stop) return { ...gradedVerdict(summary), cause: null, stopped: false };
  const { cause = null, divergence } = stop.details;
  return { verdict: stop.verdict, cause, message: stop.message, stopped: true, divergence };
}
