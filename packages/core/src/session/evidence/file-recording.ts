import { existsSync } from "node:fs";
import { writeAtomically } from "@dhelix-e2e/base";
import type { SessionEnd } from "../../domain/events.ts";
import type { SessionSummary } from "../../domain/summary.ts";

type Outcome = Pick<SessionSummary, "start" | "turns" | "wentLive"> & {
  end?: Omit<SessionEnd, "workDigest">;
};

/** Why a session's exchanges would make no useful cassette, if they would not. */
function whyUnfit({ start, turns, wentLive, end }: Outcome): string | undefined {
  if (!end) return "the session has not ended";
  if (end.verdict === "diverged" || end.verdict === "cancelled") {
    return `the session ${end.verdict === "diverged" ? "diverged" : "was cancelled"}`;
  }
  if (end.cause === "harness") return "the session ended on an error of the harness";
  if (turns.every(({ exchanges }) => exchanges.length === 0)) return "the session made no request";
  return start?.supply.kind === "cassette" && !wentLive
    ? "every reply came from a cassette"
    : undefined;
}

/** Files a session's cassette. Unless forced, a session that failed never replaces an earlier recording. */
export function fileRecording(
  path: string,
  text: string,
  outcome: Outcome,
  { runId, force = false, cassettes }: { runId: string; force?: boolean; cassettes?: string },
): { saved: boolean; message: string } {
  const unfit = whyUnfit(outcome);
  if (unfit !== undefined) {
    return { saved: false, message: `${path} was not written, because ${unfit}.` };
  }
  const verdict = outcome.end?.verdict;
  if ((verdict === "failed" || verdict === "errored") && !force && existsSync(path)) {
    const fix =
      cassettes === undefined
        ? `To replace it: dhelix-e2e cassette save ${runId} --force`
        : "Add --force to replace it.";
    return {
      saved: false,
      message: `${path} is unchanged, because the session ${verdict}. ${fix}`,
    };
  }
  writeAtomically(path, text, { durable: true });
  return { saved: true, message: `Recorded ${path}` };
}
