import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "@dhelix-e2e/base";
import {
  type Cassette,
  type CassetteOrigin,
  ExchangePacker,
  freezeCalibration,
  type Places,
  parseCassette,
  type StoredExchange,
  serializeCassette,
  unpackExchanges,
} from "@dhelix-e2e/fixtures/cassette";
import type { Exchange, Generation, RecordedExchange } from "@dhelix-e2e/fixtures/gateway";
import type { AgentDriver } from "../../domain/agent.ts";
import type { SessionSpec } from "../../domain/manifest.ts";
import type { SessionStop } from "../../domain/stop.ts";
import { ImposedStop } from "../../domain/stop.ts";
import type { SessionSummary } from "../../domain/summary.ts";
import { decideVerdict } from "../../domain/verdict.ts";
import type { Evidence } from "./evidence.ts";
import { fileRecording } from "./file-recording.ts";

/** Every session leaves its own cassette in its evidence folder, under this name. */
export const EVIDENCE_CASSETTE = "cassette.json";

type AgentTraits = Pick<AgentDriver, "keepsHistory" | "dialect">;

function originOf(
  { plan, agent, cassette, upstream }: SessionSpec,
  { wentLive }: SessionSummary,
  { keepsHistory, dialect }: AgentTraits,
): CassetteOrigin {
  if (cassette && !wentLive) return cassette.origin;
  const { replies, model } = cassette?.origin ?? {};
  return {
    replies: upstream ? "live" : "script",
    model: plan.model,
    agent: agent.id,
    agentVersion: agent.version,
    image: plan.image,
    keepsHistory,
    sideMarks: dialect?.upkeep,
    summaryMarks: dialect?.summaries,
    calibration: agent.calibration && freezeCalibration(agent.calibration),
    recordedAt: new Date().toISOString(),
    endpoint: upstream && {
      baseUrl: upstream.url,
      upstreamType: upstream.type,
      apiKeyEnv: upstream.keyName,
      apiKeyHeader: upstream.keyHeader,
    },
    forkedFrom: wentLive && replies && model ? { replies, model, turn: wentLive.turn } : undefined,
  };
}

/** The exchanges in an evidence folder. */
export function storedExchanges(dir: string): RecordedExchange[] {
  const path = join(dir, EVIDENCE_CASSETTE);
  return existsSync(path) ? parseCassette(readFileSync(path, "utf8"), path).exchanges : [];
}

/** Collects a session's exchanges, holding each message once. */
export class Recorder {
  places: Places = {};
  private readonly packer = new ExchangePacker();
  private readonly stored: StoredExchange[] = [];
  private lastExchangeAt = 0;
  private unanswered: Generation[] = [];

  hear(generation: Generation): void {
    this.unanswered.push(generation);
  }

  add(exchange: Exchange): void {
    this.unanswered = this.unanswered.filter(({ request }) => request !== exchange.request);
    this.stored.push(this.packer.pack(exchange));
    this.lastExchangeAt = Date.now();
  }

  exchanges(): RecordedExchange[] {
    return unpackExchanges(this.stored);
  }

  /** Writes the cassette into the evidence and, if the session records, among the recordings. */
  keep(
    spec: SessionSpec,
    traits: AgentTraits,
    evidence: Evidence,
    stop: SessionStop | undefined,
  ): void {
    const { summary, redactor } = evidence;
    if (stop?.verdict === "diverged") this.addRefused(redactor.text(stop.message));
    const text = serializeCassette({
      origin: redactor.value(originOf(spec, summary, traits)),
      suite: {
        id: spec.suite.id,
        prompts: summary.turns.map((turn) => turn.prompt),
        turns: spec.suite.turns.length,
      },
      places: this.places,
      exchanges: this.exchanges(),
      ...this.ending(spec, summary, stop),
    });
    writeAtomically(join(evidence.dir, EVIDENCE_CASSETTE), text);
    if (spec.plan.recordTo === undefined) return;
    const outcome = { ...summary, end: decideVerdict(summary, stop) };
    const { saved, message } = fileRecording(spec.plan.recordTo, text, outcome, {
      runId: spec.runId,
    });
    evidence.emit({ type: "notice", level: saved ? "info" : "warning", message });
  }

  /** The request at which a replay diverged is the one that its reader wants to see. Such a session is never filed. */
  private addRefused(reason: string): void {
    for (const { turn, index, protocol, request } of this.unanswered.splice(0)) {
      const response = protocol.encodeError(400, reason);
      this.stored.push(this.packer.pack({ turn, index, wire: protocol.id, request, response }));
    }
  }

  /** A limit that ended the session, which its replay could not meet by itself. */
  private ending(
    { limits }: SessionSpec,
    { turns }: SessionSummary,
    stop?: SessionStop,
  ): Pick<Cassette, "timeLimit" | "stop"> {
    const last = turns.at(-1);
    if (!last || !stop) return {};
    const startedAt = Date.parse(last.startedAt);
    const endedAt = Date.parse(last.endedAt ?? "");
    const where = { turn: last.index, message: stop.message };
    // Time that ran out on a failing service is reported as that service's error.
    if (
      stop.details.timeLimit ||
      (stop.details.cause === "upstream" && endedAt - startedAt >= limits.turnTimeoutMs)
    ) {
      return {
        timeLimit: {
          ...where,
          bySilence: stop.details.timeLimit && stop.details.isOutage,
          afterMs: Math.max(0, endedAt - Math.max(this.lastExchangeAt, startedAt)) || 0,
        },
      };
    }
    const ranOut = stop.verdict === "failed" && last.exchanges.length >= limits.maxExchanges;
    return ranOut || stop instanceof ImposedStop ? { stop: where } : {};
  }
}
