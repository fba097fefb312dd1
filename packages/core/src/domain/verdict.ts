import { ofCasesReached } from "./check-result.ts";
import type { SessionEnd } from "./events.ts";
import { NotApplicable, notApplicable, type SessionStop } from "./stop.ts";
import { decidingChecks, type SessionSummary } from "./summary.ts";

type Graded = Pick<SessionEnd, "verdict" | "message" | "notApplicable">;

function inapplicable({ verdict, message, why }: NotApplicable): Graded {
  return { verdict, message, notApplicable: why };
}

function gradedVerdict(summary: SessionSummary): Graded {
  const all = decidingChecks(summary);
  const reached = ofCasesReached(all);
  // What does not apply to one case says nothing of the others.
  const applying = reached.filter((check) => !(check.case && check.notApplicable));
  const deciding = applying.some((check) => check.case && !check.hardSpot) ? applying : all;
  // To have reached the hard spot is no merit, so it counts as no check that passed.
  const checks = deciding.filter(({ hardSpot, verdict }) => !hardSpot || verdict !== "passed");
  const completed = summary.turns.filter((turn) => turn.status === "completed").length;
  if (completed !== summary.start?.totalTurns) {
    return { verdict: "failed", message: "Not every turn completed." };
  }
  const missed = checks.find((check) => check.hardSpot && check.notApplicable);
  if (missed) return inapplicable(notApplicable(missed.message));
  for (const verdict of ["failed", "unverified"] as const) {
    const found = checks.filter((check) => check.verdict === verdict);
    if (found.length === 0) continue;
    if (found.every((check) => check.notApplicable)) {
      return inapplicable(notApplicable(found.map(({ message }) => message).join("; ")));
    }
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

/** What failed before a suite turned out not to apply has still failed. */
function withoutHidingFailure(summary: SessionSummary, stop: NotApplicable): Graded {
  const failure = ofCasesReached(decidingChecks(summary)).find(
    (check) => check.verdict === "failed",
  );
  return failure ? { verdict: "failed", message: failure.message } : inapplicable(stop);
}

function stoppedBy({ verdict, details }: SessionStop): SessionEnd["stoppedBy"] {
  if (verdict !== "failed") return undefined;
  if (details.timeLimit) return "time_limit";
  return details.crash ? "crash" : undefined;
}

/** The only place where a played session becomes `passed`. docs/architecture.md lists what else can say so. */
export function decideVerdict(
  summary: SessionSummary,
  stop: SessionStop | undefined,
): Omit<SessionEnd, "workDigest"> {
  if (!stop) return { ...gradedVerdict(summary), cause: null, stopped: false };
  if (stop instanceof NotApplicable)
    return { ...withoutHidingFailure(summary, stop), cause: null, stopped: true };
  const { verdict, message, details } = stop;
  const { cause = null, divergence } = details;
  return { verdict, cause, message, stopped: true, stoppedBy: stoppedBy(stop), divergence };
}

/** A session's result, set against the reason for which its suite is expected to fail. Only `failed` can be that failure. */
export function againstKnownFailure<End extends Graded>(
  end: End,
  reason: string | undefined,
): End & Pick<SessionEnd, "knownFailure"> {
  const knownFailure = end.verdict === "failed" ? reason : undefined;
  if (reason === undefined || end.verdict !== "passed") return { ...end, knownFailure };
  const message = `It passes now, but is marked as a known failure: ${reason}\nRemove "knownFailure" from the suite.`;
  return { ...end, verdict: "failed", message, knownFailure };
}
