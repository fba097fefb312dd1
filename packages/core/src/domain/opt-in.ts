import type { CheckSpec } from "./check-result.ts";
import type { Suite } from "./suite.ts";

/** Drops the seeded-fault checks that are marked `optIn`, unless `--mutation` asked for them. */
export function withOptIns(suite: Suite, { mutation }: { mutation?: boolean }): Suite {
  if (mutation) return suite;
  const usual = (checks: readonly CheckSpec[]): CheckSpec[] =>
    checks.filter(({ optIn }) => optIn !== true);
  const turns = suite.turns.map((turn) => ({ ...turn, checks: usual(turn.checks) }));
  return { ...suite, turns, checks: usual(suite.checks) };
}
