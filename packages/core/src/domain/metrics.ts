import { sum } from "@dhelix-e2e/base";
import { type CheckResult, METRIC_IDS, METRICS, type MetricId } from "./check-result.ts";
import { allChecks, type SessionSummary } from "./summary.ts";

const EXCHANGES_TARGET = 10;

interface Metric {
  id: MetricId | "exchanges_per_turn";
  label: string;
  /** A `rate` is from 0 to 1 and must reach its target; a `mean` must stay below it. */
  unit: "rate" | "mean";
  target: number;
  /** Cases that held of all cases, or exchanges and turns. */
  count: number;
  of: number;
  /** Null when nothing was measured, which is never a target met. */
  value: number | null;
  met: boolean | null;
}

function casesOf({ verdict, data }: CheckResult): { held: number; of: number } {
  const { held, of } = data ?? {};
  if (typeof held === "number" && typeof of === "number") return { held, of };
  return { held: verdict === "passed" ? 1 : 0, of: 1 };
}

function measured(metric: Omit<Metric, "value" | "met">): Metric {
  if (metric.of === 0) return { ...metric, value: null, met: null };
  const value = metric.count / metric.of;
  const met = metric.unit === "rate" ? value >= metric.target : value < metric.target;
  return { ...metric, value, met };
}

/** The conversation-quality figures of scenario sessions. Only those that passed or failed are counted. */
export function qualityMetrics(summaries: readonly SessionSummary[]): Metric[] {
  const fair = summaries.filter(
    ({ end }) => end?.verdict === "passed" || end?.verdict === "failed",
  );
  const checks = fair.flatMap(allChecks).filter(({ verdict }) => verdict !== "unverified");
  const rates = METRIC_IDS.map((id) => {
    const cases = checks.filter(({ metric }) => metric === id).map(casesOf);
    const count = sum(cases.map(({ held }) => held));
    const of = sum(cases.map((one) => one.of));
    return measured({ id, ...METRICS[id], unit: "rate", count, of });
  });
  const turns = fair.flatMap((summary) => summary.turns);
  const exchanges = measured({
    id: "exchanges_per_turn",
    label: "Exchanges a turn",
    unit: "mean",
    target: EXCHANGES_TARGET,
    count: sum(turns.map((turn) => turn.exchanges.filter(({ side }) => !side).length)),
    of: turns.length,
  });
  return [...rates, exchanges];
}
