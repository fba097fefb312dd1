import { sum } from "@dhelix-e2e/base/lists";
import type { SessionPlan } from "../../domain/manifest.ts";
import { costOf, type Spend } from "../../domain/spend.ts";
import type { SessionSummary } from "../../domain/summary.ts";

/** What a session's log shows that it paid for. A budget that is set or renewed later starts from this. */
export function spentBy({ price }: SessionPlan, { turns, judgement }: SessionSummary): Spend {
  const paid = turns
    .flatMap(({ exchanges }) => exchanges)
    .filter(({ origin }) => origin === "live" || origin === "journal");
  const usages = paid.flatMap(({ usage }) => usage ?? []);
  return {
    tokens: sum(usages.map(({ inputTokens, outputTokens }) => inputTokens + outputTokens)),
    costUsd: sum(usages.map((usage) => costOf(usage, price) ?? 0)) + (judgement?.costUsd ?? 0),
  };
}
