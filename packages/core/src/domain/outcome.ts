import type { Verdict } from "./events.ts";
import type { RunState } from "./manifest.ts";
import { decidingChecks } from "./summary.ts";

export const EXIT = { passed: 0, failed: 1, unusable: 2, interrupted: 130 } as const;

/** A session or run with no result yet is `unfinished`, whether it waits, runs or lost its process. */
export type Standing = Verdict | "unfinished";

const WORST_FIRST: readonly Standing[] = [
  "failed",
  "diverged",
  "errored",
  "cancelled",
  "unfinished",
  "unverified",
];

export function worstOf(standings: readonly Standing[]): Standing {
  if (standings.length === 0) return "unverified";
  return WORST_FIRST.find((standing) => standings.includes(standing)) ?? "passed";
}

/** Sessions that do not apply count for nothing, so a run with no others is `unverified`. */
export function runVerdict({ summaries }: RunState): Standing {
  const applicable = summaries.filter(({ end }) => end?.notApplicable === undefined);
  return worstOf(applicable.map(({ end }) => end?.verdict ?? "unfinished"));
}

export function exitCodeOf(state: RunState): number {
  const verdict = runVerdict(state);
  if (verdict !== "passed" && verdict !== "unverified") return EXIT.failed;
  const anyCheckRan = state.summaries.some((summary) =>
    decidingChecks(summary).some((check) => check.verdict !== "unverified"),
  );
  return anyCheckRan && (verdict === "passed" || state.manifest.settings.allowUnverified)
    ? EXIT.passed
    : EXIT.unusable;
}
