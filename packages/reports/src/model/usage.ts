import { knownSum } from "@dhelix-e2e/base";
import {
  costOf,
  type ExchangeRecord,
  SCRIPTED_MODEL,
  type SessionPlan,
  type TurnRecord,
} from "@dhelix-e2e/core";
import type { Usage } from "@dhelix-e2e/fixtures";
import type { UsageReport } from "./schema.ts";

export function elapsed(from: string | undefined, to: string | undefined): number | null {
  return from === undefined || to === undefined
    ? null
    : Math.max(0, Date.parse(to) - Date.parse(from));
}

/** A refused request and an injected fault state no usage, and have none. */
const isAnswered = ({ status, origin }: ExchangeRecord): boolean =>
  status >= 200 && status < 400 && origin !== "fault";

/** A live session's replies were all paid for, also those that a resume replayed. */
export function exchangeCost(plan: SessionPlan, exchange: ExchangeRecord): number | null {
  const isPaid =
    isAnswered(exchange) &&
    (plan.mode === "live" || exchange.origin === "live" || exchange.origin === "journal");
  return isPaid ? (costOf(exchange.usage, plan.price) ?? null) : 0;
}

export function turnUsage(
  plan: SessionPlan,
  { exchanges, startedAt, endedAt }: TurnRecord,
): UsageReport {
  // No model wrote a script, so what it does not state is none.
  const answered = exchanges.filter(
    (one) =>
      isAnswered(one) && (one.usage || one.origin === "live" || plan.model !== SCRIPTED_MODEL),
  );
  // An agent that bypasses the gateway spends what we cannot see.
  const isUnseen = plan.mode === "live" && exchanges.length === 0;
  const tokens = (field: keyof Usage): number | null =>
    isUnseen ? null : knownSum(answered.map(({ usage }) => usage?.[field] ?? null));
  return {
    inputTokens: tokens("inputTokens"),
    outputTokens: tokens("outputTokens"),
    cachedTokens: tokens("cachedTokens"),
    costUsd: isUnseen ? null : knownSum(exchanges.map((exchange) => exchangeCost(plan, exchange))),
    durationMs: elapsed(startedAt, endedAt),
  };
}

export function totalUsage(parts: readonly UsageReport[], durationMs: number | null): UsageReport {
  const total = (field: keyof UsageReport): number | null =>
    knownSum(parts.map((part) => part[field]));
  return {
    inputTokens: total("inputTokens"),
    outputTokens: total("outputTokens"),
    cachedTokens: total("cachedTokens"),
    costUsd: total("costUsd"),
    durationMs,
  };
}
