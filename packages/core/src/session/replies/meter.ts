import type { Usage } from "@dhelix-e2e/fixtures";
import type { Exchange } from "@dhelix-e2e/fixtures/gateway";
import type { SessionSpec } from "../../domain/manifest.ts";
import { costOf, type Ledger, MemoryLedger, type Price } from "../../domain/spend.ts";
import { SessionStop } from "../../domain/stop.ts";
import type { Replies, RepliesContext } from "./replies.ts";

const CHARACTERS_PER_TOKEN = 4;

/** A service that reports no usage must not be a way around the limits. */
export function estimatedUsage({ request, reply }: Pick<Exchange, "request" | "reply">): Usage {
  const tokensIn = (value: unknown): number =>
    Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
  return {
    inputTokens: tokensIn([request.items, request.tools]),
    outputTokens: tokensIn(reply.items),
    cachedTokens: 0,
  };
}

/** The limits of a session and of its run. The agent's model and the judge spend from the same. */
export class Meter {
  readonly isLimited: boolean;

  constructor(
    private readonly spec: SessionSpec,
    private readonly ledger: Ledger = new MemoryLedger(),
  ) {
    this.isLimited = Object.values(spec.settings.budget ?? {}).some((limit) => limit !== undefined);
  }

  /** Throws when nothing more may be spent. */
  async admit(): Promise<void> {
    if (!this.isLimited) return;
    const { budget = {} } = this.spec.settings;
    const { session, run } = await this.ledger.totals(this.spec.plan.id);
    const accounts = [
      { scope: "session", spent: session.tokens, limit: budget.sessionTokens, unit: "tokens" },
      { scope: "session", spent: session.costUsd, limit: budget.sessionCost, unit: "USD" },
      { scope: "run", spent: run.tokens, limit: budget.runTokens, unit: "tokens" },
      { scope: "run", spent: run.costUsd, limit: budget.runCost, unit: "USD" },
    ];
    for (const { scope, spent, limit, unit } of accounts) {
      if (limit === undefined || spent < limit) continue;
      const rounded = Number(spent.toFixed(4));
      const message = `The ${scope} reached its budget of ${limit} ${unit}, having spent ${rounded}. \`resume\` takes a higher one.`;
      throw new SessionStop("cancelled", message);
    }
  }

  async charge(exchange: Exchange, price: Price | undefined): Promise<void> {
    if (!this.isLimited || exchange.origin !== "live" || exchange.response.status >= 400) return;
    const usage = exchange.reply.usage ?? estimatedUsage(exchange);
    const tokens = usage.inputTokens + usage.outputTokens;
    await this.ledger.add(this.spec.plan.id, { tokens, costUsd: costOf(usage, price) ?? 0 });
  }
}

/** Holds a session's live exchanges to its budgets. */
export function metered(inner: Replies, { spec, ledger }: RepliesContext): Replies {
  const meter = new Meter(spec, ledger);
  if (!meter.isLimited) return inner;
  return {
    ...inner,
    async answer(generation) {
      await meter.admit();
      return inner.answer(generation);
    },
    async afterExchange(exchange) {
      await inner.afterExchange?.(exchange);
      await meter.charge(exchange, spec.plan.price);
    },
  };
}
