import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import type { AgentCatalog } from "../domain/agent.ts";
import type { SessionEvent } from "../domain/events.ts";
import type { RunState } from "../domain/manifest.ts";
import { type SessionPlan, sessionSpec } from "../domain/manifest.ts";
import type { ResumeChanges } from "../domain/resume.ts";
import { SessionStop } from "../domain/stop.ts";
import { type SessionSummary, summarize } from "../domain/summary.ts";
import { runSession } from "../session/engine.ts";
import { readEventFile } from "../session/evidence/event-file.ts";
import type { PlannedRun } from "./planning/plan.ts";
import { MAX_REFUSALS, refusalMessage, wasRefused } from "./refusals.ts";
import { FileJournal } from "./store/file-journal.ts";
import { FileLedger } from "./store/file-ledger.ts";
import { RunFolder } from "./store/run-folder.ts";
import { spentBy } from "./store/spent.ts";
import type { RunStore } from "./store/store.ts";

const WATCH_MS = 250;

export interface InProcessOptions {
  store: RunStore;
  catalog: AgentCatalog;
  /** Aborting cancels the running sessions and those still waiting. */
  signal: AbortSignal;
  onEvent(plan: SessionPlan, event: SessionEvent): void;
  warn(message: string): void;
  /** What `resume` asks for. The run must already hold its added repeats and its budget. */
  changes?: ResumeChanges;
}

/** Runs a stored run's sessions here, with no queue. Those that already have a result keep it. */
export async function runInProcess(run: PlannedRun, options: InProcessOptions): Promise<RunState> {
  const { store, catalog, onEvent, warn } = options;
  const { manifest, secrets } = run;
  const folder = new RunFolder(store, manifest.id);
  const ledger = new FileLedger(folder.dir);
  const refusals = new Map<string, number>();
  const stopper = new AbortController();
  const signal = AbortSignal.any([options.signal, stopper.signal]);
  setMaxListeners(0, signal);

  async function play(plan: SessionPlan): Promise<SessionSummary> {
    if (folder.hasResult(plan.id)) {
      return summarize(readEventFile(store.eventsPath(manifest.id, plan.id)).events);
    }
    const spec = sessionSpec(run, plan);
    const journal = new FileJournal(folder.dir, plan.id);
    const summary = await runSession({
      spec,
      secrets,
      ledger,
      signal,
      warn,
      driver: catalog.driverFor(spec.agent),
      dir: store.sessionDir(manifest.id, plan.id),
      attempt: { journal, resumed: folder.wasBegunBefore(plan.id) },
      onEvent: (event) => onEvent(plan, event),
    });
    if (folder.hasResult(plan.id, { errored: true })) journal.remove();
    const inARow = wasRefused(summary) ? (refusals.get(plan.model) ?? 0) + 1 : 0;
    refusals.set(plan.model, inARow);
    if (inARow >= MAX_REFUSALS) {
      stopper.abort(new SessionStop("cancelled", refusalMessage(manifest.id, plan.model)));
    }
    return summary;
  }

  if (options.changes) {
    // A run that had no budget kept no accounts.
    for (const plan of manifest.sessions) {
      const { session } = await ledger.totals(plan.id);
      const { events } = readEventFile(store.eventsPath(manifest.id, plan.id));
      if (session.tokens === 0) await ledger.add(plan.id, spentBy(plan, summarize(events)));
    }
  }
  await folder.reopen(
    manifest.sessions.map(({ id }) => id).filter((id) => !folder.hasResult(id, options.changes)),
  );
  const watcher = setInterval(() => folder.has("cancel") && stopper.abort(), WATCH_MS);
  try {
    return {
      manifest,
      summaries: await pLimit(manifest.settings.concurrency).map(manifest.sessions, play),
    };
  } finally {
    clearInterval(watcher);
  }
}
