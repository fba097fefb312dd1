import type { Redis } from "ioredis";
import type { WorkerInfo } from "../control/protocol.ts";
import { KEY_PREFIX } from "./contract.ts";

const ROSTER_KEY = `${KEY_PREFIX}:workers`;
const workerKey = (name: string): string => `${KEY_PREFIX}:worker:${name}`;

/** A worker that stops renewing its entry drops off the roster by itself. */
export async function announceWorker(
  redis: Redis,
  worker: WorkerInfo,
  forMs: number,
): Promise<void> {
  const entry = redis.multi().set(workerKey(worker.name), JSON.stringify(worker), "PX", forMs);
  await entry.sadd(ROSTER_KEY, worker.name).exec();
}

export async function withdrawWorker(redis: Redis, name: string): Promise<void> {
  await redis.multi().del(workerKey(name)).srem(ROSTER_KEY, name).exec();
}

export async function listWorkers(redis: Redis): Promise<WorkerInfo[]> {
  const names = (await redis.smembers(ROSTER_KEY)).sort();
  const entries = names.length > 0 ? await redis.mget(names.map(workerKey)) : [];
  return entries.flatMap((entry): WorkerInfo[] => (entry === null ? [] : [JSON.parse(entry)]));
}

/** Drops the names of workers that died. One that was only slow adds itself again. */
export async function sweepRoster(redis: Redis): Promise<void> {
  for (const name of await redis.smembers(ROSTER_KEY)) {
    if (!(await redis.exists(workerKey(name)))) await redis.srem(ROSTER_KEY, name);
  }
}
