/** What the CLI and the workers agree on. It loads neither BullMQ nor ioredis. */
import type { Verdict } from "@dhelix-e2e/core";

export const KEY_PREFIX = "dhelix-e2e";
export const BULL_PREFIX = `${KEY_PREFIX}:bull`;
export const DEFAULT_QUEUE = "default";

/** The names of queues and schedules become parts of keys and of paths. */
export const PLAIN_NAME = /^[A-Za-z0-9][\w.-]{0,63}$/;
export const PLAIN_NAME_HINT = "Use up to 64 letters, digits, dots, dashes and underscores.";

/** Lower runs first. Every job has one, because BullMQ runs those with none before all others. */
export const PRIORITIES = { high: 10, normal: 100, low: 1000 } as const;
export type Priority = keyof typeof PRIORITIES;

export const sessionQueue = (name: string): string => `sessions-${name}`;
/** For work that needs one machine's files: its schedules, and the reports of its runs. */
export const machineQueue = (machine: string): string => `machine-${machine}`;
/** Finishes the runs of machines that have no daemon. */
export const ANY_MACHINE_QUEUE = "any-machine";

/** A run is queued as one batch, and each `resume` of a stopped run adds another. */
export interface RunJob {
  runId: string;
  batch: number;
}

export interface SessionJob extends RunJob {
  sessionId: string;
  /** The run's own limit. */
  concurrency: number;
}

export const finishJobId = ({ runId, batch }: RunJob): string => `finish-${runId}-${batch}`;
export const sessionJobId = ({ runId, batch }: RunJob, sessionId: string): string =>
  `session-${runId}-${batch}-${sessionId}`;

/** How a run was queued. It is kept in Redis, and beside the run on disk. */
export interface Placement {
  formatVersion: number;
  queue: string;
  priority: Priority;
  /** The machine name of the state folder that enqueued it. */
  origin: string;
  /** The label of the shared Redis; absent for the private one. */
  redis?: string;
  secretNames: string[];
  /** The folders of the agent snapshots that it uses. */
  snapshots: string[];
}

/** The part of a queued run that changes. */
export interface RunHead {
  placement: Placement;
  batch: number;
  finishQueue: string;
  /** Of the keys in the shell that enqueued or last resumed it, by name. */
  fingerprints: Record<string, string>;
  /** Why the run was stopped. */
  stop?: string;
  finished: boolean;
  /** That of its manifest, which `resume` may change. */
  revision: number;
}

export interface SessionRecord {
  /** Only the newest attempt may write. */
  attempt: number;
  worker?: string;
  /** Set while an attempt is under way, and so still set after its worker died. */
  held?: boolean;
  /** Workers lost since the journal last grew. */
  losses: number;
  /** Why a worker last turned it away. */
  waiting?: string;
  verdict?: Verdict;
  /** The session that this one's result lets into the queue. */
  next?: string;
}
