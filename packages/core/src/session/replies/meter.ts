import type { Usage } from "@dhelix-e2e/fixtures/conversation";
import type { Exchange } from "@dhelix-e2e/fixtures/gateway/source";
import type { SessionSpec } from "../../domain/manifest.ts";
import { costOf, type Ledger } from "../../domain/spend.ts";
import { SessionStop } from "../../domain/stop.ts";

const CHARACTERS_PER_TOKEN = 4;

/** A service that reports no usage must not be a way around the limits. */
function estimatedUsage({ request, reply }: Exchange): Usage {
  const tokensIn = (value: unknown): number => Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
  return {
    inputTokens: tokensIn([request.items, request.tools]),
    outputTokens: tokensIn(reply.items),
    cachedTokens: 0,
  };
}

/** Holds a session's live exchanges to the token and cost limits of the session and of its run. */
export class Meter {
  private readonly isLimited: boolean;

  constructor(
    private readonly spec: SessionSpec,
    private readonly ledger: Ledger,
  ) {
    this.isLimited =
      spec.upstream !== undefined && Object.values(spec.settings.budget ?? {}).some((limit) => limit !== undefined);
  }

  /** Throws when nothing more may be spent. */
  async admit(): Promise<void> {
    if (!this.isLimited) return;
    const { sessionTokens, sessionCost, runTokens, runCost } = this.spec.settings.budget ?? {};
    const { session, run } = await this.ledger.totals(this.spec.plan.id);
    const limits = [
      ["session", session.tokens, sessionTokens, "tokens"],
      ["session", session.costUsd, sessionCost, "USD"],
      ["run", run.tokens, runTokens, "tokens"],
      ["run", run.costUsd, runCost, "USD"],
    ] as const;
    for (const [scope, spent, limit, unit] of limits) {
      if (limit === undefined || spent < limit) continue;
      throw new SessionStop(
        "cancelled",
        `The ${scope} reached its budget of ${limit} ${unit}, having spent ${Number(spent.toFixed(4))}.`,
      );
    }
  }

  async charge(exchange: Exchange): Promise<void> {
    if (!this.isLimited || exchange.origin !== "live" || exchange.response.status >= 400) return;
    const usage = exchange.reply.usage ?? estimatedUsage(exchange);
    const spend = { tokens: usage.inputTokens + usage.outputTokens, costUsd: costOf(usage, this.spec.plan.price) ?? 0 };
    await this.ledger.add(this.spec.plan.id, spend);
  }
}
