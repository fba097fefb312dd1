/** A run as a whole: what it tests, how it stands, and its exit code. */

import { unique } from "@dhelix-e2e/base";
import type { Verdict } from "./events.ts";
import type { RunManifest, RunState } from "./manifest.ts";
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

/** Sessions that do not apply count for nothing, so a run with no others is `unverified`. A known failure does not fail the run. */
export function runVerdict({ summaries }: RunState): Standing {
  const applicable = summaries.filter(({ end }) => end?.notApplicable === undefined);
  const standings = applicable.map(({ end }) => (end?.knownFailure ? "passed" : end?.verdict));
  return worstOf(standings.map((standing) => standing ?? "unfinished"));
}

export function exitCodeOf(state: RunState): number {
  const verdict = runVerdict(state);
  if (verdict !== "passed" && verdict !== "unverified") return EXIT.failed;
  const anyCheckRan = state.summaries.some(
    (summary) =>
      summary.end?.knownFailure ||
      decidingChecks(summary).some((check) => check.verdict !== "unverified"),
  );
  return anyCheckRan && (verdict === "passed" || state.manifest.settings.allowUnverified)
    ? EXIT.passed
    : EXIT.unusable;
}

/** What a run tests, for a list of runs. */
export interface RunSubject {
  suites: string[];
  /** Each with its version. */
  agents: string[];
  /** Such as `gpt-4.1`, `replay of gpt-4.1` or `scripted`. */
  models: string[];
}

export function subjectOf({ sessions }: RunManifest): RunSubject {
  return {
    suites: unique(sessions.map(({ suite }) => suite)),
    agents: unique(sessions.map(({ agent, agentVersion }) => `${agent} ${agentVersion}`)),
    models: unique(
      sessions.map(({ mode, model }) => (mode === "replay" ? `replay of ${model}` : model)),
    ),
  };
}

/** Such as "a, b +3". */
export function firstNames(names: readonly string[], limit: number): string {
  const rest = names.length - limit;
  return `${names.slice(0, limit).join(", ")}${rest > 0 ? ` +${rest}` : ""}`;
}
