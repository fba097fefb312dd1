import type { Usage } from "@dhelix-e2e/fixtures/conversation";
import type { Exchange } from "@dhelix-e2e/fixtures/gateway/source";
import { type Budget, costOf, MemoryLedger, type Spend } from "../../domain/spend.ts";
import { SessionStop } from "../../domain/stop.ts";
import { type Replies, type RepliesContext, wrap } from "./replies.ts";

const CHARACTERS_PER_TOKEN = 4;

/** A service that reports no usage must not be a way around the limits. */
function estimatedUsage({ request, reply }: Exchange): Usage {
  const tokensIn = (value: unknown): number =>
    Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
  return {
    inputTokens: tokensIn([request.items, request.tools]),
    outputTokens: tokensIn(reply.items),
    cachedTokens: 0,
  };
}

/** Throws when nothing more may be spent. */
function requireBudgetLeft(budget: Budget, { session, run }: { session: Spend; run: Spend }): void {
  const accounts = [
    { scope: "session", spent: session.tokens, limit: budget.sessionTokens, unit: "tokens" },
    { scope: "session", spent: session.costUsd, limit: budget.sessionCost, unit: "USD" },
    { scope: "run", spent: run.tokens, limit: budget.runTokens, unit: "tokens" },
    { scope: "run", spent: run.costUsd, limit: budget.runCost, unit: "USD" },
  ];
  for (const { scope, spent, limit, unit } of accounts) {
    if (limit === undefined || spent < limit) continue;
    const rounded = Number(spent.toFixed(4));
    throw new SessionStop(
      "cancelled",
      `The ${scope} reached its budget of ${limit} ${unit}, having spent ${rounded}.`,
    );
  }
}

/** Holds a session's live exchanges to the token and cost limits of the session and of its run. */
export function metered(
  inner: Replies,
  { spec, ledger = new MemoryLedger() }: RepliesContext,
): Replies {
  const { plan } = spec;
  const { budget = {} } = spec.settings;
  if (Object.values(budget).every((limit) => limit === undefined)) return inner;
  return wrap(inner, {
    async answer(generation) {
      requireBudgetLeft(budget, await ledger.totals(plan.id));
      return inner.answer(generation);
    },
    async afterExchange(exchange) {
      await inner.afterExchange?.(exchange);
      if (exchange.origin !== "live" || exchange.response.status >= 400) return;
      const usage = exchange.reply.usage ?? estimatedUsage(exchange);
      const tokens = usage.inputTokens + usage.outputTokens;
      await ledger.add(plan.id, { tokens, costUsd: costOf(usage, plan.price) ?? 0 });
    },
  });
}
