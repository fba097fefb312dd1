import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { orNothing, writeAtomically } from "@dhelix-e2e/base";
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
import type { SessionEnd } from "../../domain/events.ts";
import type { SessionSpec } from "../../domain/manifest.ts";
import { ImposedStop, type SessionStop } from "../../domain/stop.ts";
import type { SessionSummary } from "../../domain/summary.ts";
import { decideVerdict } from "../../domain/verdict.ts";
import type { Evidence } from "./evidence.ts";

/** Every session leaves its own cassette in its evidence folder, under this name. */
export const EVIDENCE_CASSETTE = "cassette.json";

function originOf(
  { plan, agent, cassette, upstream }: SessionSpec,
  { wentLive }: SessionSummary,
  { keepsHistory, dialect }: AgentDriver,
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

type Outcome = Pick<SessionSummary, "start" | "turns" | "wentLive"> & {
  end?: Omit<SessionEnd, "workDigest">;
};

/** Why a session's exchanges would make no useful cassette, if they would not. */
function whyUnfit({ start, turns, wentLive, end }: Outcome): string | undefined {
  if (!end) return "the session has not ended";
  if (end.verdict === "diverged" || end.verdict === "cancelled") {
    return `the session ${end.verdict === "diverged" ? "diverged" : "was cancelled"}`;
  }
  if (end.cause === "harness") return "the session ended on an error of the harness";
  if (turns.every(({ exchanges }) => exchanges.length === 0)) return "the session made no request";
  return start?.supply.kind === "cassette" && !wentLive
    ? "every reply came from a cassette"
    : undefined;
}

const turnsRecordedAt = (path: string): number =>
  orNothing(() => parseCassette(readFileSync(path, "utf8"), path).suite.prompts.length) ?? 0;

interface Filing {
  runId: string;
  force?: boolean;
  cassettes?: string;
  /** A test gave the turns one at a time, and may have thrown before its last. */
  isOpenEnded?: boolean;
}

/** Files a session's cassette. Unless forced, a session that failed or stopped short never replaces an earlier recording. */
export function fileRecording(
  path: string,
  text: string,
  outcome: Outcome,
  { runId, force = false, cassettes, isOpenEnded }: Filing,
): { saved: boolean; message: string } {
  const unfit = whyUnfit(outcome);
  if (unfit !== undefined) {
    return { saved: false, message: `${path} was not written, because ${unfit}.` };
  }
  const verdict = outcome.end?.verdict;
  if ((verdict === "failed" || verdict === "errored") && !force && existsSync(path)) {
    const fix =
      cassettes === undefined
        ? `To replace it: dhelix-e2e cassette save ${runId} --force`
        : "Add --force to replace it.";
    const message = `${path} is unchanged, because the session ${verdict}. ${fix}`;
    return { saved: false, message };
  }
  const before = isOpenEnded ? turnsRecordedAt(path) : 0;
  if (outcome.turns.length < before) {
    const message = `${path} is unchanged, because the test ended after ${outcome.turns.length} of its ${before} turns. If the test is meant to be shorter: dhelix-e2e cassette save ${runId}`;
    return { saved: false, message };
  }
  writeAtomically(path, text, { durable: true });
  return { saved: true, message: `Recorded ${path}` };
}

/** Collects a session's exchanges, holding each message once. */
export class Recorder {
  places: Places = {};
  private readonly packer = new ExchangePacker();
  private readonly stored: StoredExchange[] = [];
  private readonly setbacks = new Map<SessionStop, Pick<Cassette, "timeLimit" | "stop">>();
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

  /** A stop has ended the latest turn, and the session will go on. */
  noteSetback(spec: SessionSpec, summary: SessionSummary, stop: SessionStop): void {
    this.setbacks.set(stop, this.ending(spec, summary, stop));
  }

  /** Writes the cassette into the evidence and, if the session records, among the recordings. */
  keep(
    spec: SessionSpec,
    driver: AgentDriver,
    evidence: Evidence,
    stop: SessionStop | undefined,
    { isOpenEnded }: Pick<Filing, "isOpenEnded"> = {},
  ): void {
    const { summary, redactor } = evidence;
    if (stop?.verdict === "diverged") this.addRefused(redactor.text(stop.message));
    const typed = summary.turns
      .flatMap(({ userActions = [] }) => userActions)
      .flatMap(({ action, detail }) => (action === "type" ? [detail] : []));
    const text = serializeCassette({
      origin: redactor.value(originOf(spec, summary, driver)),
      suite: {
        id: spec.suite.id,
        prompts: summary.turns.map((turn) => turn.prompt),
        ...(typed.length > 0 && { typed }),
        turns: Math.max(spec.suite.turns.length, summary.turns.length),
      },
      places: this.places,
      exchanges: this.exchanges(),
      ...this.ending(spec, summary, stop),
      ...(this.setbacks.size > 0 && { setbacks: [...this.setbacks.values()] }),
    });
    writeAtomically(join(evidence.dir, EVIDENCE_CASSETTE), text);
    if (spec.plan.recordTo === undefined) return;
    const outcome = { ...summary, end: decideVerdict(summary, stop) };
    const filing = { runId: spec.runId, isOpenEnded };
    const { saved, message } = fileRecording(spec.plan.recordTo, text, outcome, filing);
    evidence.notify(saved ? "info" : "warning", message);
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
    if (!last || !stop || this.setbacks.has(stop)) return {};
    const startedAt = Date.parse(last.startedAt);
    const endedAt = Date.parse(last.endedAt ?? "");
    const where = { turn: last.index, message: stop.message };
    // Time that ran out on a failing service is reported as that service's error.
    const { timeLimit, cause, isOutage } = stop.details;
    if (timeLimit || (cause === "upstream" && endedAt - startedAt >= limits.turnTimeoutMs)) {
      const afterMs = Math.max(0, endedAt - Math.max(this.lastExchangeAt, startedAt)) || 0;
      return { timeLimit: { ...where, bySilence: timeLimit && isOutage, afterMs } };
    }
    const ranOut = stop.verdict === "failed" && last.exchanges.length >= limits.maxExchanges;
    return ranOut || stop instanceof ImposedStop ? { stop: where } : {};
  }
}
