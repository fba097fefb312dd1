import type { SessionEnd } from "./events.ts";
import type { SessionStop } from "./stop.ts";
import { allChecks, type SessionSummary } from "./summary.ts";

/** The only place where a session becomes `passed`. */
export function decideVerdict(summary: SessionSummary, stop: SessionStop | undefined): Omit<SessionEnd, "workDigest"> {
  if (stop) {
    return {
      verdict: stop.verdict,
      cause: stop.details.cause ?? null,
      message: stop.message,
      divergence: stop.details.divergence,
    };
  }
  const checks = allChecks(summary);
  const completed = summary.turns.filter((turn) => turn.status === "completed").length;
  if (completed !== summary.start?.totalTurns)
    return { verdict: "failed", cause: null, message: "Not every turn completed." };
  for (const verdict of ["failed", "unverified"] as const) {
    const those = checks.filter((check) => check.verdict === verdict);
    if (those.length === 0) continue;
    return {
      verdict,
      cause: null,
      message: `${those.length} of ${checks.length} checks ${verdict}. First: ${those[0]?.message}`,
    };
  }
  if (checks.length === 0)
    return { verdict: "unverified", cause: null, message: "No check ran. Add checks to the suite." };
  return { verdict: "passed", cause: null, message: `${checks.length} of ${checks.length} checks passed.` };
}
