import { expect, test } from "vitest";
import { qualityMetrics } from "../src/domain/metrics.ts";
import { emptySummary } from "../src/domain/summary.ts";

test("metrics count cases, leave out unfair sessions, and never meet a target unmeasured", () => {
  const session = (verdict: string, checks: object[]) => ({
    ...emptySummary(),
    end: { verdict },
    turns: [{ checks, exchanges: [{ side: true }, ...Array(10).fill({ side: false })] }],
  });
  const edits = { verdict: "failed", metric: "read_before_edit", data: { held: 18, of: 19 } };
  const metrics = qualityMetrics([
    session("failed", [
      edits,
      { verdict: "passed", metric: "read_before_edit" },
      { verdict: "failed", metric: "error_recovery" },
    ]),
    session("errored", [{ verdict: "passed", metric: "error_recovery" }]),
  ]);
  expect(
    Object.fromEntries(metrics.map(({ id, count, of, met }) => [id, [count, of, met]])),
  ).toMatchObject({
    read_before_edit: [19, 20, true],
    error_recovery: [0, 1, false],
    context_retention: [0, 0, null],
    exchanges_per_turn: [10, 1, false],
  });
});
