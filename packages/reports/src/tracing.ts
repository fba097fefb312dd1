import { defined, sha256 } from "@dhelix-e2e/base";
import type {
  ExchangeRecord,
  RunManifest,
  SessionPlan,
  SessionSummary,
  Standing,
  ToolUse,
  TurnRecord,
} from "@dhelix-e2e/core";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import type { ReadableSpan, SpanExporter } from "@opentelemetry/sdk-trace";
import { exchangeCost } from "./build/report.ts";

type Attributes = Record<string, string | number | boolean | string[] | undefined>;

/** No span holds a prompt, a reply or a tool's text: the conventions leave content out unless it is asked for. */
interface SpanRecord {
  /** From the run's id down. Ids are hashes of it, so workers that never meet still build one tree. */
  path: [runId: string, ...below: string[]];
  name: string;
  isClient?: boolean;
  /** Milliseconds since the epoch. */
  start: number;
  end: number;
  /** Becomes `error.type`. */
  error?: string;
  attributes: Attributes;
}

const PROVIDERS: Record<string, string> = { messages: "anthropic", gemini: "gcp.gemini" };

/** The service that answered, or else the maker of the protocol that it was asked in. */
function providerOf(plan: SessionPlan, exchange: ExchangeRecord | undefined): string {
  const wire = plan.upstreamType ?? exchange?.wire;
  return plan.service ?? (wire ? (PROVIDERS[wire] ?? "openai") : "unknown");
}

const errorOf = (verdict: Standing): string | undefined =>
  verdict === "passed" || verdict === "unverified" ? undefined : verdict;
const timeOf = (ts: string | undefined, otherwise: number): number =>
  ts === undefined ? otherwise : Date.parse(ts);

function exchangeSpan(
  turn: SpanRecord,
  plan: SessionPlan,
  exchange: TurnRecord["exchanges"][number],
): SpanRecord {
  const { index, usage, finish, status, error, origin, durationMs } = exchange;
  const end = timeOf(exchange.ts, turn.end);
  return {
    path: [...turn.path, `exchange ${index}`],
    name: `chat ${plan.model}`,
    isClient: true,
    start: Math.max(turn.start, end - durationMs),
    end,
    error: error === undefined ? undefined : status >= 400 ? String(status) : finish,
    attributes: {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": providerOf(plan, exchange),
      "gen_ai.conversation.id": turn.attributes["gen_ai.conversation.id"],
      "gen_ai.request.model": plan.model,
      "gen_ai.response.finish_reasons": [finish],
      "gen_ai.usage.input_tokens": usage?.inputTokens,
      "gen_ai.usage.output_tokens": usage?.outputTokens,
      "gen_ai.usage.cache_read.input_tokens": usage?.cachedTokens,
      "dhelix_e2e.reply.origin": origin,
      "dhelix_e2e.cost_usd": exchangeCost(plan, exchange) ?? undefined,
    },
  };
}

/** It lasts from the model's call until the result went back, which is all that the gateway sees. */
function toolSpan(turn: SpanRecord, use: ToolUse, at: number): SpanRecord {
  return {
    path: [...turn.path, `tool ${at}`],
    name: `execute_tool ${use.name}`,
    start: timeOf(use.ts, turn.start),
    end: timeOf(use.result?.ts, turn.end),
    error: use.result?.failed ? "tool_error" : undefined,
    attributes: {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": use.name,
      "gen_ai.tool.call.id": use.id,
      "gen_ai.tool.type": "function",
    },
  };
}

function turnSpans(session: SpanRecord, plan: SessionPlan, turn: TurnRecord): SpanRecord[] {
  const span: SpanRecord = {
    path: [...session.path, `turn ${turn.index}`],
    name: `invoke_agent ${plan.agent}`,
    start: Date.parse(turn.startedAt),
    end: timeOf(turn.endedAt, session.end),
    error: turn.status === "completed" ? undefined : "incomplete",
    attributes: {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.provider.name": providerOf(plan, turn.exchanges[0]),
      "gen_ai.agent.name": plan.agent,
      "gen_ai.agent.version": plan.agentVersion,
      "gen_ai.conversation.id": session.path.join("/"),
      "gen_ai.request.model": plan.model,
      "dhelix_e2e.turn.index": turn.index,
      "dhelix_e2e.turn.name": turn.name,
    },
  };
  const exchanges = turn.exchanges.map((exchange) => exchangeSpan(span, plan, exchange));
  return [span, ...exchanges, ...turn.toolUses.map((use, at) => toolSpan(span, use, at))];
}

export async function exportSession(
  runId: string,
  plan: SessionPlan,
  { start, end, turns }: SessionSummary,
): Promise<void> {
  if (!end) return;
  const span: SpanRecord = {
    path: [runId, plan.id],
    name: `session ${plan.suite}`,
    start: Date.parse((start ?? end).ts),
    end: Date.parse(end.ts),
    error: errorOf(end.verdict),
    attributes: {
      "dhelix_e2e.run.id": runId,
      "dhelix_e2e.session.id": plan.id,
      "dhelix_e2e.suite": plan.suite,
      "dhelix_e2e.mode": plan.mode,
      "dhelix_e2e.verdict": end.verdict,
    },
  };
  await send([span, ...turns.flatMap((turn) => turnSpans(span, plan, turn))]);
}

/** For a run that has just finished. */
export function exportRun(manifest: RunManifest, verdict: Standing): Promise<void> {
  const { id, createdAt, sessions } = manifest;
  const span: SpanRecord = {
    path: [id],
    name: "run",
    start: Date.parse(createdAt),
    end: Date.now(),
    error: errorOf(verdict),
    attributes: {
      "dhelix_e2e.run.id": id,
      "dhelix_e2e.run.sessions": sessions.length,
      "dhelix_e2e.verdict": verdict,
    },
  };
  return send([span]);
}

const SERVICE = "dhelix-e2e";
/** The exporter's own ten seconds would hold a finished `run` open for a collector that is down. */
const TIMEOUT_MS = 2000;
const SPAN_KIND = { internal: 0, client: 2 } as const;
const STATUS = { unset: 0, error: 2 } as const;
const SAMPLED = 1;

const resource = resourceFromAttributes({ "service.name": SERVICE }).merge(
  detectResources({ detectors: [envDetector] }),
);
const instrumentationScope = { name: SERVICE };
let exporter: SpanExporter | undefined;

function createExporter({ env }: NodeJS.Process = process): SpanExporter {
  const protocol = env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL;
  if (protocol === "grpc") {
    throw new Error("gRPC is not supported; set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf");
  }
  const hasTimeout = env.OTEL_EXPORTER_OTLP_TRACES_TIMEOUT || env.OTEL_EXPORTER_OTLP_TIMEOUT;
  const options = { timeoutMillis: hasTimeout ? undefined : TIMEOUT_MS, concurrencyLimit: 256 };
  return protocol === "http/json" ? new JsonExporter(options) : new ProtobufExporter(options);
}

function contextOf(path: readonly string[]): ReturnType<ReadableSpan["spanContext"]> {
  return {
    traceId: sha256(path[0] ?? "").slice(0, 32),
    spanId: sha256(JSON.stringify(path)).slice(0, 16),
    traceFlags: SAMPLED,
  };
}

const highResolution = (ms: number): [number, number] => [
  Math.floor(ms / 1000),
  Math.floor((ms % 1000) * 1e6),
];

function readable(span: SpanRecord): ReadableSpan {
  const { path, name, isClient, start, end, error, attributes } = span;
  return {
    name,
    kind: isClient ? SPAN_KIND.client : SPAN_KIND.internal,
    spanContext: () => contextOf(path),
    parentSpanContext: path.length > 1 ? contextOf(path.slice(0, -1)) : undefined,
    startTime: highResolution(start),
    endTime: highResolution(Math.max(start, end)),
    duration: highResolution(Math.max(0, end - start)),
    status: { code: error === undefined ? STATUS.unset : STATUS.error },
    attributes: defined({ ...attributes, "error.type": error }),
    resource,
    instrumentationScope,
    ended: true,
    links: [],
    events: [],
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}

function send(spans: readonly SpanRecord[]): Promise<void> {
  return new Promise((resolve, reject) => {
    exporter ??= createExporter();
    exporter.export(spans.map(readable), ({ code, error }) =>
      code === 0 ? resolve() : reject(error ?? "the collector refused them"),
    );
  });
}
