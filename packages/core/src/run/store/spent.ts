import { sum } from "@dhelix-e2e/base";
import type { Usage } from "@dhelix-e2e/fixtures";
import type { SessionPlan } from "../../domain/manifest.ts";
import { costOf, type Spend } from "../../domain/spend.ts";
import type { SessionSummary } from "../../domain/summary.ts";

/** The usage of each reply that a live service gave, in this attempt or an earlier one. */
export function paidUsage({ turns }: SessionSummary): Usage[] {
  return turns
    .flatMap(({ exchanges }) => exchanges)
    .filter(({ origin }) => origin === "live" || origin === "journal")
    .flatMap(({ usage }) => usage ?? []);
}

/** What a session's log shows that it paid for. A budget that is set or renewed later starts from this. */
export function spentBy({ price }: SessionPlan, summary: SessionSummary): Spend {
  const usages = paidUsage(summary);
  const judgeCost = summary.judgement?.costUsd ?? 0;
  return {
    tokens: sum(usages.map(({ inputTokens, outputTokens }) => inputTokens + outputTokens)),
    costUsd: sum(usages.map((usage) => costOf(usage, price) ?? 0)) + judgeCost,
  };
}
