import type { RunManifest } from "@dhelix-e2e/core";
import { CANCELLED } from "@dhelix-e2e/core/run";
import { FlowProducer, Queue, type QueueOptions } from "bullmq";
import type { Redis } from "ioredis";
import {
  BULL_PREFIX,
  finishJobId,
  PRIORITIES,
  type RunHead,
  type RunJob,
  type SessionJob,
  sessionJobId,
  sessionQueue,
} from "./contract.ts";
import { RunRecords } from "./records.ts";

/** A job that is held back is delayed for this long, and promoted when its turn comes. */
const HELD_BACK_MS = 10 * 365 * 86_400_000;

type Batch = Pick<RunHead, "placement" | "batch" | "finishQueue">;

const ignoreError = (): void => undefined;

export interface QueueLimits {
  concurrency?: number | "off";
  rate?: { max: number; perMs: number } | "off";
}

/** The BullMQ side of runs. A run is a flow: one job for each session, under one that finishes the run. */
export class Jobs {
  private readonly queues = new Map<string, Queue>();
  private readonly options: QueueOptions;

  constructor(private readonly redis: Redis) {
    this.options = { connection: redis, prefix: BULL_PREFIX };
  }

  queue(name: string): Queue {
    const known = this.queues.get(name);
    if (known) return known;
    // The connection reports its own errors.
    const queue = new Queue(name, this.options).on("error", ignoreError);
    this.queues.set(name, queue);
    return queue;
  }

  /** Only `concurrency` sessions of a run are in the queue at a time, so runs take turns instead of blocking each other. */
  async add(manifest: RunManifest, sessionIds: readonly string[], head: Batch): Promise<void> {
    const { placement, batch, finishQueue } = head;
    const { concurrency } = manifest.settings;
    const runId = manifest.id;
    const heldBack = sessionIds.slice(concurrency);
    await new RunRecords(this.redis, runId).beginBatch(batch, finishQueue, heldBack);
    const opts = {
      priority: PRIORITIES[placement.priority],
      removeOnComplete: true,
      removeOnFail: true,
    };
    const children = sessionIds.map((sessionId, at) => ({
      name: "session",
      queueName: sessionQueue(placement.queue),
      data: { runId, batch, sessionId, concurrency } satisfies SessionJob,
      opts: {
        ...opts,
        jobId: sessionJobId({ runId, batch }, sessionId),
        delay: at < concurrency ? undefined : HELD_BACK_MS,
        ignoreDependencyOnFailure: true,
      },
    }));
    const flows = new FlowProducer(this.options).on("error", ignoreError);
    await flows.add({
      name: "finish",
      queueName: finishQueue,
      data: { runId, batch } satisfies RunJob,
      opts: { ...opts, jobId: finishJobId({ runId, batch }) },
      children,
    });
    await flows.close();
  }

  /** Changes the limits that are given, and returns all of them. */
  async limit(name: string, { concurrency, rate }: QueueLimits): Promise<Required<QueueLimits>> {
    const queue = this.queue(sessionQueue(name));
    if (concurrency === "off") await queue.removeGlobalConcurrency();
    else if (concurrency) await queue.setGlobalConcurrency(concurrency);
    if (rate === "off") await queue.removeGlobalRateLimit();
    else if (rate) await queue.setGlobalRateLimit(rate.max, rate.perMs);
    const pace = await queue.getGlobalRateLimit();
    return {
      concurrency: (await queue.getGlobalConcurrency()) ?? "off",
      rate: pace ? { max: pace.max, perMs: pace.duration } : "off",
    };
  }

  async isQueued(runId: string, { batch, finishQueue }: RunHead): Promise<boolean> {
    if (finishQueue === "") return false;
    return (await this.queue(finishQueue).getJob(finishJobId({ runId, batch }))) !== undefined;
  }

  async letIn(queue: string, run: RunJob, sessionId: string): Promise<void> {
    const job = await this.queue(sessionQueue(queue)).getJob(sessionJobId(run, sessionId));
    if (await job?.isDelayed()) await job?.promote();
  }

  /** Cancels a run's sessions that have no result. Workers stop those that they hold, unless `force` takes them away. */
  async stop(records: RunRecords, reason: string, force = false): Promise<void> {
    await records.mark("stop", reason);
    const [head, { sessions }, recordOf] = await Promise.all([
      records.head(),
      records.manifest(),
      records.sessions(),
    ]);
    if (!head) return;
    const closing = { ...CANCELLED, message: head.stop ?? reason };
    const open = sessions.filter(({ id }) => !recordOf(id).verdict);
    await Promise.all(open.map(({ id }) => records.close(id, closing, force)));
    // BullMQ leaves the jobs that a worker has locked.
    const queue = this.queue(sessionQueue(head.placement.queue));
    const run = { runId: records.runId, batch: head.batch };
    await Promise.all(sessions.map(({ id }) => queue.remove(sessionJobId(run, id))));
  }

  /** Takes the jobs of sessions that nobody has begun out of the queue, with no result. */
  async skipWaiting(records: RunRecords, { placement, batch }: RunHead): Promise<void> {
    const [{ sessions }, recordOf] = await Promise.all([records.manifest(), records.sessions()]);
    const waiting = sessions.filter(({ id }) => !recordOf(id).held && !recordOf(id).verdict);
    const queue = this.queue(sessionQueue(placement.queue));
    const run = { runId: records.runId, batch };
    await Promise.all(waiting.map(({ id }) => queue.remove(sessionJobId(run, id))));
  }

  /** Removes a run's flow and all its records. */
  async removeRun(runId: string): Promise<void> {
    const records = new RunRecords(this.redis, runId);
    const { batch = 0, finishQueue } = (await records.head()) ?? {};
    if (finishQueue) await this.queue(finishQueue).remove(finishJobId({ runId, batch }));
    await records.remove();
  }
}
