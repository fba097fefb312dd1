import { readFileSync } from "node:fs";
import { sha256, shipped } from "@dhelix-e2e/base";
import type { Secrets } from "@dhelix-e2e/core";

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
export type ControlRequest =
  | { op: "status" }
  | { op: "keys"; runId: string; secrets: Secrets }
  | { op: "schedules" }
  | { op: "fire"; name: string };

export type ControlReply = { status: DaemonStatus } | { error: string };

/** Such as `0.1.0+3fa9c1e5`. The entry point names the other files by their content, so it tells builds apart. */
export function ownVersion(): string {
  const { version } = JSON.parse(readFileSync(shipped("package.json"), "utf8"));
  const build = sha256(readFileSync(shipped("dist", "cli.js")));
  return `${version}+${build.slice(0, 8)}`;
}

export const sessionKey = (runId: string, sessionId: string): string => `${runId}/${sessionId}`;
