import type { RunManifest, RunState, SessionEvent, Verdict } from "@dhelix-e2e/core";
import type { Placement } from "../queue/contract.ts";

/** How many sessions stand each way. */
export function tally(sessions: readonly SessionStanding[]) {
  const counts: Record<string, number> = {};
  for (const { status } of sessions) counts[status] = (counts[status] ?? 0) + 1;
  const parts = Object.entries(counts).map(([status, count]) => `${count} ${status}`);
  return { counts, text: parts.join(", ") };
}

export interface SessionStanding {
  /** `interrupted` when nothing is left that would run it. */
  status: Verdict | "running" | "waiting" | "interrupted";
  worker?: string;
  /** Why it waits, when that is more than its turn. */
  reason?: string;
}

export interface RunStanding {
  phase: "active" | "finished" | "interrupted";
  /** What the user should know: why it is interrupted, or what went wrong in finishing it. */
  note?: string;
  /** In the manifest's order. */
  sessions: SessionStanding[];
}

/** How far one attempt's log has been read. */
export interface Cursor {
  attempt: string;
  position: number;
}

export interface Reading {
  events: SessionEvent[];
  cursor?: Cursor;
}

/** A run as a command sees it, on this disk or in a shared Redis. */
export interface RunReader {
  readonly manifest: RunManifest;
  /** Undefined for a run that `run` made. */
  readonly placement: Placement | undefined;
  readonly isShared: boolean;
  standing(): Promise<RunStanding>;
  /** The events after `cursor`. When a new attempt has begun, they start again from its first. */
  read(sessionId: string, cursor?: Cursor): Promise<Reading>;
  state(): Promise<RunState>;
}

export const verdictOf = ({ status }: SessionStanding): Verdict | undefined =>
  status === "running" || status === "waiting" || status === "interrupted" ? undefined : status;

export const hasEnded = (session: SessionStanding): boolean => verdictOf(session) !== undefined;

export const unservedQueue = (queue: string): string => `no worker serves the queue "${queue}"`;
