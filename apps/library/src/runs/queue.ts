/** What is done to runs that a daemon works on. BullMQ and the planner are loaded only when they are needed. */

import { isResult, type ResumeChanges, type Verdict } from "@dhelix-e2e/core";
import { type PlannedRun, RunFolder, type RunRequest, type Warn } from "@dhelix-e2e/core/run";
import { releaseReserveIfFull } from "@dhelix-e2e/daemon/machine/reserve";
import { until } from "@dhelix-e2e/daemon/machine/waiting";
import type { QueueClient } from "@dhelix-e2e/daemon/queue/client";
import { DEFAULT_QUEUE, type Priority } from "@dhelix-e2e/daemon/queue/contract";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import { hasEnded, type RunReader, type RunStanding } from "@dhelix-e2e/daemon/read/reader";
import type { Connection } from "@dhelix-e2e/daemon/redis/connection";
import { onQueueOf } from "./open.ts";

const CANCEL_SETTLE_MS = 10_000;
const CANCEL_POLL_MS = 100;

export interface QueueOptions {
  /** The run goes to the workers that serve this name. Default: `default`. */
  queue?: string;
  /** Default: `normal`. */
  priority?: Priority;
  /** False never starts a daemon on this machine. */
  start?: boolean;
}

async function queueClient(
  connection: Connection,
  warn: Warn,
  mayStartDaemon?: boolean,
): Promise<QueueClient> {
  const { QueueClient } = await import("@dhelix-e2e/daemon/queue/client");
  return new QueueClient(connection, warn, mayStartDaemon);
}

/** Plans a run and, unless it is a dry run, queues it. Throws InputError. */
export async function enqueueRequest(
  request: RunRequest,
  { connection }: RunDirectory,
  { queue = DEFAULT_QUEUE, priority = "normal", start = true }: QueueOptions,
  warn: Warn,
): Promise<PlannedRun> {
  // First of all, so that a frozen Redis is reported quickly.
  if (!request.dryRun) await connection.check();
  const { planRequest } = await import("./plan.ts");
  const runsElsewhere = connection.site.shared !== undefined && (queue !== DEFAULT_QUEUE || !start);
  const planned = await planRequest({ ...request, runsElsewhere }, warn);
  if (request.dryRun) return planned;
  const client = await queueClient(connection, warn, start);
  await client.enqueue(planned, queue, priority);
  return planned;
}

/** Whether resuming a queued run with these changes could start a session. */
export function hasWorkLeft(sessions: RunStanding["sessions"], changes: ResumeChanges): boolean {
  const isDone = sessions.every(
    (session) => hasEnded(session) && isResult(session.status as Verdict, changes),
  );
  return !isDone || changes.repeat !== undefined;
}

/** Queues again the sessions that have no result, with this process's keys. Returns how many they are. */
export function resumeInQueue(
  runs: RunDirectory,
  reader: RunReader,
  options: ResumeChanges & { baseUrl?: string },
  warn: Warn,
): Promise<number> {
  return onQueueOf(runs, reader, async (connection) => {
    await connection.check();
    const client = await queueClient(connection, warn);
    return client.resume(reader.manifest.id, options);
  });
}

/** Stops a run, queued or not, and says how it stands afterwards. */
export async function cancelRun(
  runs: RunDirectory,
  reader: RunReader,
  warn: Warn,
): Promise<RunStanding> {
  const { id } = reader.manifest;
  releaseReserveIfFull(runs.store.home);
  const { phase } = await reader.standing();
  if (reader.placement?.redis !== undefined || (reader.placement && phase === "active")) {
    await onQueueOf(runs, reader, async (connection) =>
      (await queueClient(connection, warn)).cancel(id),
    );
  } else {
    // A `run` process watches for this flag, and a daemon finds it when it next starts.
    const folder = new RunFolder(runs.store, id);
    folder.raise("cancel");
    if (phase === "interrupted") folder.closeAsCancelled();
  }
  const hasSettled = async (): Promise<boolean> =>
    (await reader.standing()).sessions.every(hasEnded);
  await until(CANCEL_SETTLE_MS, hasSettled, CANCEL_POLL_MS);
  return reader.standing();
}
