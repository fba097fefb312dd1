import { setMaxListeners } from "node:events";
import { appendFileSync, existsSync, mkdirSync, rmSync, truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import { asObject, parseJson } from "@dhelix-e2e/base";
import { readPart } from "@dhelix-e2e/base/input";
import pLimit from "p-limit";
import type { AgentCatalog } from "../domain/agent.ts";
import type { SessionEvent } from "../domain/events.ts";
import {
  type RunState,
  type SessionPlan,
  sessionSpec,
  withoutSessions,
} from "../domain/manifest.ts";
import type { ResumeChanges } from "../domain/resume.ts";
import { MemoryLedger, type Spend, spentBy } from "../domain/spend.ts";
import { SessionStop } from "../domain/stop.ts";
import type { SessionSummary } from "../domain/summary.ts";
import type { Plugins } from "../plugins/plugins.ts";
import { runSession } from "../session/engine.ts";
import { wholeLines } from "../session/evidence/event-file.ts";
import type { Journal } from "../session/replies/journal.ts";
import type { SessionOptions } from "../session/session.ts";
import type { TurnSource } from "../session/turn-source.ts";
import type { PlannedRun } from "./planning/plan.ts";
import { MAX_REFUSALS, refusalMessage, wasRefused } from "./refusals.ts";
import { RunFolder } from "./store/run-folder.ts";
import type { RunStore } from "./store/store.ts";

/** The journal of a session that runs with no Redis. */
export class FileJournal implements Journal {
  readonly earlier: string[];
  private readonly path: string;

  constructor(runDir: string, sessionId: string) {
    this.path = join(runDir, "journals", `${sessionId}.jsonl`);
    const { lines, offset } = wholeLines(this.path);
    this.earlier = lines;
    // A crash may have left half a line.
    if (existsSync(this.path)) truncateSync(this.path, offset);
  }

  async append(line: string): Promise<void> {
    mkdirSync(dirname(this.path), { recursive: true });
    appendFileSync(this.path, `${line}\n`, { flush: true });
  }

  remove(): void {
    rmSync(this.path, { force: true });
  }
}

/** Keeps what a run has spent in its folder, so that resuming it does not renew its budget. */
class FileLedger extends MemoryLedger {
  private readonly path: string;

  constructor(runDir: string) {
    super();
    this.path = join(runDir, "spend.jsonl");
    for (const line of readPart(this.path, 0).toString().split("\n")) {
      const { sessionId, tokens, costUsd } = asObject(parseJson(line));
      if (typeof sessionId === "string") {
        void super.add(sessionId, { tokens: Number(tokens), costUsd: Number(costUsd) });
      }
    }
  }

  override add(sessionId: string, spend: Spend): Promise<void> {
    // The break comes first, in case a crash left half a line.
    appendFileSync(this.path, `\n${JSON.stringify({ v: 1, sessionId, ...spend })}`);
    return super.add(sessionId, spend);
  }
}

const WATCH_MS = 250;

export type Warn = (message: string) => void;

/** How a caller hears of a run, and stops it. The library itself never prints. */
export interface RunHooks {
  signal: AbortSignal;
  onEvent(session: SessionPlan, event: SessionEvent): void;
  warn: Warn;
  onDebug?: SessionOptions["onDebug"];
}

/** Aborting `signal` cancels the running sessions and those still waiting. */
interface InProcessOptions extends RunHooks {
  store: RunStore;
  catalog: AgentCatalog;
  /** The built-in ones. */
  plugins: Plugins;
  /** What `resume` asks for. The run must already hold its added repeats and its budget. */
  changes?: ResumeChanges;
  /** For a run of one session, whose suite has no turns yet. */
  turnSource?: TurnSource;
  /** Hears each result, and returns the sessions that it has added to the run for it. They are run first. */
  followUp?(plan: SessionPlan, summary: SessionSummary): SessionPlan[];
  /** Asked before each session. Once it says so, those that have not begun leave the run. */
  isDecided?(): Promise<boolean>;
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
    if (folder.hasResult(plan.id)) return store.summary(manifest.id, plan.id);
    const spec = sessionSpec(run, plan);
    const journal = new FileJournal(folder.dir, plan.id);
    const summary = await runSession({
      spec,
      plugins: options.plugins,
      secrets,
      ledger,
      signal,
      warn,
      onDebug: options.onDebug,
      turnSource: options.turnSource,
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

  const limit = pLimit(manifest.settings.concurrency);
  const waiting = [...manifest.sessions];
  const skipped = new Set<string>();
  const results = new Map<SessionPlan, SessionSummary>();

  async function playNext(): Promise<void> {
    const added = await limit(async () => {
      const plan = waiting.shift();
      if (!plan) return [];
      if ((await options.isDecided?.()) && !folder.hasResult(plan.id)) {
        skipped.add(plan.id);
        return [];
      }
      const summary = await play(plan);
      results.set(plan, summary);
      const more = (!signal.aborted && options.followUp?.(plan, summary)) || [];
      if (more.length > 0) store.create(run);
      waiting.unshift(...more);
      return more;
    });
    await Promise.all(added.map(playNext));
  }

  if (options.changes) {
    // A run that had no budget kept no accounts.
    for (const plan of manifest.sessions) {
      const { session } = await ledger.totals(plan.id);
      if (session.tokens > 0) continue;
      await ledger.add(plan.id, spentBy(plan, store.summary(manifest.id, plan.id)));
    }
  }
  const ids = manifest.sessions.map(({ id }) => id);
  await folder.reopen(ids.filter((id) => !folder.hasResult(id, options.changes)));
  const watcher = setInterval(() => folder.has("cancel") && stopper.abort(), WATCH_MS);
  try {
    await Promise.all(manifest.sessions.map(playNext));
    const rest = skipped.size > 0 ? withoutSessions(manifest, (id) => skipped.has(id)) : manifest;
    if (rest !== manifest) store.saveManifest(rest);
    return { manifest: rest, summaries: rest.sessions.flatMap((plan) => results.get(plan) ?? []) };
  } finally {
    clearInterval(watcher);
  }
}
