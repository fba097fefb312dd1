import { FlowProducer, Queue } from "bullmq";
import type { Redis } from "ioredis";
import {
  BULL_PREFIX,
  finishJobId,
  type Placement,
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

export interface Batch extends RunJob {
  placement: Placement;
  finishQueue: string;
  sessionIds: readonly string[];
  concurrency: number;
}

export interface QueueLimits {
  concurrency?: number | "off";
  rate?: { max: number; perMs: number } | "off";
}

/** The BullMQ side of runs. A run is a flow: one job for each session, under one that finishes the run. */
export class Jobs {
  private readonly queues = new Map<string, Queue>();

  constructor(private readonly redis: Redis) {}

  queue(name: string): Queue {
    const known = this.queues.get(name);
    if (known) return known;
    // The connection reports its own errors.
    const queue = new Queue(name, { connection: this.redis, prefix: BULL_PREFIX }).on(
      "error",
      () => undefined,
    );
    this.queues.set(name, queue);
    return queue;
  }

  /** Only `concurrency` sessions of a run are in the queue at a time, so runs take turns instead of blocking each other. */
  async add({
    runId,
    batch,
    placement,
    finishQueue,
    sessionIds,
    concurrency,
  }: Batch): Promise<void> {
    await new RunRecords(this.redis, runId).beginBatch(
      batch,
      finishQueue,
      sessionIds.slice(concurrency),
    );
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
    const flows = new FlowProducer({ connection: this.redis, prefix: BULL_PREFIX }).on(
      "error",
      () => undefined,
    );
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
    return (
      finishQueue !== "" &&
      (await this.queue(finishQueue).getJob(finishJobId({ runId, batch }))) !== undefined
    );
  }

  async letIn(queue: string, run: RunJob, sessionId: string): Promise<void> {
    const job = await this.queue(sessionQueue(queue)).getJob(sessionJobId(run, sessionId));
    if (await job?.isDelayed()) await job?.promote();
  }

  /** Removes the session jobs that no worker has locked. */
  async removeSessions(
    runId: string,
    { placement, batch }: RunHead,
    sessionIds: readonly string[],
  ): Promise<void> {
    const queue = this.queue(sessionQueue(placement.queue));
    await Promise.all(sessionIds.map((id) => queue.remove(sessionJobId({ runId, batch }, id))));
  }

  async removeFlow(runId: string, { batch, finishQueue }: RunHead): Promise<void> {
    if (finishQueue !== "") await this.queue(finishQueue).remove(finishJobId({ runId, batch }));
  }
}
