import { readFileSync } from "node:fs";
import { shipped } from "@dhelix-e2e/core/locations";
import type { Secrets } from "@dhelix-e2e/core/run/upstream";

export interface WorkerInfo {
  name: string;
  pid: number;
  version: string;
  queues: string[];
  /** For each queue; null when it follows the runs. */
  concurrency: number | null;
  /** As `run/session`. */
  sessions: string[];
}

export interface DaemonStatus extends WorkerInfo {
  state: "starting" | "ready" | "stopping";
  startedAt: string;
  redis: string;
  redisConnected: boolean;
  memoryBytes: number;
  /** Why this daemon last turned a session away, by `run/session`. */
  waiting: Record<string, string>;
  /** The runs whose keys it was handed. */
  keysOf: string[];
  /** The names, never the values, of its environment. */
  variables: string[];
}

/** One JSON line each way. Every request is answered with the daemon's status. */
export type ControlRequest = { op: "status" } | { op: "keys"; runId: string; secrets: Secrets } | { op: "schedules" };

export type ControlReply = { status: DaemonStatus } | { error: string };

export const ownVersion = (): string => JSON.parse(readFileSync(shipped("package.json"), "utf8")).version;

export const sessionKey = (runId: string, sessionId: string): string => `${runId}/${sessionId}`;
