import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, safeJson } from "@dhelix-e2e/base";
import {
  applyEvent,
  emptySummary,
  type RunManifest,
  type SessionEvent,
  type SessionPlan,
  type Standing,
} from "@dhelix-e2e/core";
import type { RunStore, Warn } from "@dhelix-e2e/core/run";
import { SIDECAR_FILE, sidecarLines } from "./sidecar.ts";

/** `dir` is the evidence folder. */
type ObservedSession = { runId: string; plan: SessionPlan; dir: string; warn: Warn };

function isTracing({ env }: NodeJS.Process = process): boolean {
  const isOff =
    env.OTEL_SDK_DISABLED?.toLowerCase() === "true" || env.OTEL_TRACES_EXPORTER === "none";
  return (
    !isOff && Boolean(env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT)
  );
}

let lastTraceProblem: string | undefined;

/** OpenTelemetry is loaded only when it is asked for. Never rejects, and tells of a lasting problem once. */
async function trace(
  send: (tracing: typeof import("./tracing.ts")) => Promise<void>,
  warn: Warn,
): Promise<void> {
  try {
    await send(await import("./tracing.ts"));
    lastTraceProblem = undefined;
  } catch (error) {
    const problem = messageOf(error) || "the collector cannot be reached";
    if (lastTraceProblem === undefined) {
      warn(`Spans were not exported: ${problem}. The run is not affected.`);
    }
    lastTraceProblem = problem;
  }
}

/** Writes a session's sidecar as its events come, and exports its spans when it ends. The result never throws. */
export function observeSession({
  runId,
  plan,
  dir,
  warn,
}: ObservedSession): (event: SessionEvent) => void {
  let summary = emptySummary();
  let isSidecarBroken = false;
  return (event) => {
    try {
      applyEvent(summary, event);
      const lines = isSidecarBroken ? [] : sidecarLines(plan, summary, event);
      if (lines.length > 0) {
        appendFileSync(
          join(dir, SIDECAR_FILE),
          lines.map((line) => `${safeJson(line)}\n`).join(""),
        );
      }
    } catch (error) {
      if (!isSidecarBroken) warn(`The sidecar of ${plan.id} is incomplete: ${messageOf(error)}`);
      isSidecarBroken = true;
    }
    if (event.type !== "session_end") return;
    const ended = summary;
    summary = emptySummary();
    if (isTracing()) void trace((tracing) => tracing.exportSession(runId, plan, ended), warn);
  };
}

/** The same for all the sessions of a run in one process. */
export function observeRun(
  runId: string,
  store: RunStore,
  warn: Warn,
): (plan: SessionPlan, event: SessionEvent) => void {
  const observers = new Map<string, (event: SessionEvent) => void>();
  return (plan, event) => {
    const observe =
      observers.get(plan.id) ??
      observeSession({ runId, plan, warn, dir: store.sessionDir(runId, plan.id) });
    observers.set(plan.id, observe);
    observe(event);
  };
}

/** Exports the span that a finished run's sessions hang from. Never rejects. */
export async function traceRun(
  manifest: RunManifest,
  verdict: Standing,
  warn: Warn,
): Promise<void> {
  if (isTracing()) await trace((tracing) => tracing.exportRun(manifest, verdict), warn);
}
