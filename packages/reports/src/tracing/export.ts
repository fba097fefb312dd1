import { sha256 } from "@dhelix-e2e/base";
import type { RunManifest, SessionPlan, SessionSummary, Standing } from "@dhelix-e2e/core";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import type { ReadableSpan, SpanExporter } from "@opentelemetry/sdk-trace";
import { runSpan, type SpanRecord, sessionSpans } from "./spans.ts";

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

function readable({
  path,
  name,
  isClient,
  start,
  end,
  error,
  attributes,
}: SpanRecord): ReadableSpan {
  const present = Object.entries({ ...attributes, "error.type": error }).filter(
    ([, value]) => value !== undefined,
  );
  return {
    name,
    kind: isClient ? SPAN_KIND.client : SPAN_KIND.internal,
    spanContext: () => contextOf(path),
    parentSpanContext: path.length > 1 ? contextOf(path.slice(0, -1)) : undefined,
    startTime: highResolution(start),
    endTime: highResolution(Math.max(start, end)),
    duration: highResolution(Math.max(0, end - start)),
    status: { code: error === undefined ? STATUS.unset : STATUS.error },
    attributes: Object.fromEntries(present),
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

export function exportSession(
  runId: string,
  plan: SessionPlan,
  summary: SessionSummary,
): Promise<void> {
  return send(sessionSpans(runId, plan, summary));
}

export function exportRun(manifest: RunManifest, verdict: Standing): Promise<void> {
  return send([runSpan(manifest, verdict)]);
}
