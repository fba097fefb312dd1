import { messageOf } from "@dhelix-e2e/base";
import { DelayedError, type Job, WaitingError, Worker, type WorkerOptions } from "bullmq";
import { sessionKey } from "../control/protocol.ts";
import { BULL_PREFIX, type SessionJob, sessionQueue } from "../queue/contract.ts";
import { RunRecords } from "../queue/records.ts";
import { NotHere } from "./admission.ts";
import type { DaemonContext } from "./context.ts";
import { RunCache } from "./run-cache.ts";
import { SessionRunner } from "./session-runner.ts";

const MIN_CONCURRENCY = 2;
const RETRY_MS = 2000;
const FORGET_WAIT_MS = 10 * 60_000;

export function workerOptions({ redis, lockMs }: DaemonContext): WorkerOptions {
  return {
    connection: redis,
    prefix: BULL_PREFIX,
    lockDuration: lockMs,
    lockRenewTime: lockMs / 4,
    stalledInterval: Math.round(lockMs / 5),
    // Losses are counted with the session, where progress can reset them.
    maxStalledCount: 1_000_000,
    runRetryDelay: 500,
  };
}

/** This daemon's BullMQ workers, one for each queue that it serves, and the sessions in their hands. */
export class SessionWorkers {
  private readonly workers: Worker<SessionJob>[];
  private readonly running = new Map<
    string,
    { runner: SessionRunner; jobId?: string; done: Promise<unknown> }
  >();
  private readonly turnedAway = new Map<string, { reason: string; at: number }>();
  private readonly runs: RunCache;
  private isClosing = false;

  /** With no `concurrency`, a queue runs as many sessions at a time as the widest of its runs asks for. */
  constructor(
    private readonly context: DaemonContext,
    queues: readonly string[],
    private readonly concurrency: number | undefined,
  ) {
    this.runs = new RunCache(context);
    const options = { ...workerOptions(context), concurrency: concurrency ?? MIN_CONCURRENCY };
    this.workers = queues.map((name) => {
      const worker: Worker<SessionJob> = new Worker(
        sessionQueue(name),
        (job, token) => this.process(worker, job, token),
        options,
      );
      return worker
        .on("error", (error) => context.log.debug(messageOf(error)))
        .on("lockRenewalFailed", (jobIds) => {
          for (const { runner, jobId } of this.running.values()) {
            if (jobIds.includes(jobId ?? "")) runner.abandon("its lock was lost");
          }
        });
    });
  }

  sessions(): string[] {
    return [...this.running].filter(([, { runner }]) => runner.hasBegun).map(([key]) => key);
  }

  waiting(): Record<string, string> {
    for (const [key, { at }] of this.turnedAway) {
      if (Date.now() - at > FORGET_WAIT_MS) this.turnedAway.delete(key);
    }
    return Object.fromEntries([...this.turnedAway].map(([key, { reason }]) => [key, reason]));
  }

  /** Hands every session back to the queue. */
  async close(): Promise<void> {
    this.isClosing = true;
    const closed = this.workers.map((worker) => worker.close());
    for (const { runner } of this.running.values()) runner.abandon("the daemon is stopping");
    await Promise.all(closed);
  }

  private async process(
    worker: Worker<SessionJob>,
    job: Job<SessionJob>,
    token: string | undefined,
  ): Promise<void> {
    if (this.concurrency === undefined) {
      const wishes = [...this.running.values()].map(({ runner }) => runner.job.concurrency);
      worker.concurrency = Math.max(MIN_CONCURRENCY, job.data.concurrency, ...wishes);
    }
    const outcome = await this.runAlone(job).catch(async (error: unknown) => {
      await this.noteWait(job.data, error);
      const retryAt = error instanceof NotHere ? error.retryAt : undefined;
      return { retryAt: retryAt ?? Date.now() + RETRY_MS * (0.5 + Math.random()) };
    });
    if (outcome === true) return;
    // If the lock is gone these moves fail, and BullMQ's check for stalled jobs does the same.
    if (outcome !== false) {
      await job.moveToDelayed(Math.ceil(outcome.retryAt), token).catch(() => undefined);
      throw new DelayedError();
    }
    await job.moveToWait(token).catch(() => undefined);
    throw new WaitingError();
  }

  /** After an outage the same job can come to this worker again, while its first copy is still here. */
  private async runAlone(job: Job<SessionJob>): Promise<boolean> {
    const key = sessionKey(job.data.runId, job.data.sessionId);
    const earlier = this.running.get(key);
    earlier?.runner.abandon("its job was handed out again");
    const isSuspectRunning = (): boolean =>
      [...this.running.values()].some(({ runner }) => runner.isSuspect);
    const runner = new SessionRunner(this.context, job.data, this.runs, isSuspectRunning);
    const work = async (): Promise<boolean> => {
      await earlier?.done.catch(() => undefined);
      return !this.isClosing && runner.run();
    };
    const done = work();
    this.running.set(key, { runner, jobId: job.id, done });
    try {
      const isDone = await done;
      this.turnedAway.delete(key);
      return isDone;
    } finally {
      if (this.running.get(key)?.runner === runner) this.running.delete(key);
    }
  }

  private async noteWait({ runId, sessionId }: SessionJob, error: unknown): Promise<void> {
    const { log, redis, site } = this.context;
    const key = sessionKey(runId, sessionId);
    const reason =
      error instanceof NotHere
        ? error.message
        : `${site.machine} could not run it: ${messageOf(error)}`;
    if (this.turnedAway.get(key)?.reason !== reason) {
      log.warn({ run: runId, session: sessionId }, `session waits: ${reason}`);
    }
    this.turnedAway.set(key, { reason, at: Date.now() });
    await new RunRecords(redis, runId).change("wait", sessionId, 0, reason).catch(() => undefined);
  }
}
