import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import type { AgentCatalog } from "../agent/adapter.ts";
import { runSession } from "../session/engine.ts";
import type { SessionEvent } from "../session/events.ts";
import { type SessionPlan, sessionSpec } from "./manifest.ts";
import type { PlannedRun } from "./plan.ts";
import { MemoryLedger } from "./spend.ts";
import type { RunState, RunStore } from "./store.ts";

export interface InProcessOptions {
  store: RunStore;
  catalog: AgentCatalog;
  /** Aborting cancels the running sessions and those still waiting. */
  signal: AbortSignal;
  onEvent(plan: SessionPlan, event: SessionEvent): void;
}

/** Runs a stored run's sessions here, with no queue. */
export async function runInProcess(
  run: PlannedRun,
  { store, catalog, signal, onEvent }: InProcessOptions,
): Promise<RunState> {
  const { manifest, secrets } = run;
  setMaxListeners(0, signal);
  const ledger = new MemoryLedger();
  const summaries = await pLimit(manifest.settings.concurrency).map(manifest.sessions, (plan) => {
    const spec = sessionSpec(run, plan);
    const dir = store.sessionDir(manifest.id, plan.id);
    return runSession({
      spec,
      driver: catalog.driverFor(spec.agent),
      secrets,
      ledger,
      dir,
      signal,
      onEvent: (event) => onEvent(plan, event),
    });
  });
  return { manifest, summaries };
}
