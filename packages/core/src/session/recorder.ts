import type { Cassette, Places } from "@dhelix-e2e/fixtures/cassette/cassette";
import { ExchangePacker, unpackExchanges } from "@dhelix-e2e/fixtures/cassette/codec";
import type { StoredExchange } from "@dhelix-e2e/fixtures/cassette/schema";
import type { Exchange } from "@dhelix-e2e/fixtures/gateway/source";
import type { SessionSpec } from "../run/manifest.ts";
import type { SessionStop } from "./stop.ts";
import type { SessionSummary } from "./summary.ts";

/** Every session leaves its own cassette in its evidence folder, under this name. */
export const EVIDENCE_CASSETTE = "cassette.json";

/** Collects a session's exchanges, holding each message once. */
export class Recorder {
  places: Places = {};
  private readonly packer = new ExchangePacker();
  private readonly stored: StoredExchange[] = [];
  private lastExchangeAt = 0;

  add(exchange: Exchange): void {
    this.stored.push(this.packer.pack(exchange));
    this.lastExchangeAt = Date.now();
  }

  cassette(
    { plan, agent, suite, cassette }: SessionSpec,
    { turns }: SessionSummary,
    stop: SessionStop | undefined,
  ): Cassette {
    const last = turns.at(-1);
    const quietSince = Math.max(this.lastExchangeAt, Date.parse(last?.startedAt ?? ""));
    const afterMs = Math.max(0, Date.parse(last?.endedAt ?? "") - quietSince) || 0;
    return {
      origin: {
        replies: cassette?.origin.replies ?? (plan.mode === "scripted" ? "script" : "live"),
        model: plan.model,
        agent: agent.id,
        agentVersion: agent.version,
        recordedAt: new Date().toISOString(),
      },
      suite: { id: suite.id, prompts: turns.map((turn) => turn.prompt) },
      places: this.places,
      exchanges: unpackExchanges(this.stored),
      timeLimit: last && stop?.details.timeLimit ? { turn: last.index, afterMs, message: stop.message } : undefined,
    };
  }
}
