// What the server of `view` tells its page, beside the data of reports.
import type { RunSubject } from "@dhelix-e2e/core";
import type { TrendPoint } from "../content/trends.ts";
import type { Report } from "../model/schema.ts";

type Phase = "active" | "finished" | "interrupted";

/** A session that has no verdict yet. */
export interface OpenSession {
  id: string;
  status: string;
  worker?: string;
  /** Why it waits, when that is more than its turn. */
  reason?: string;
}

/** How a run stands now. */
export interface LiveRun {
  id: string;
  phase: Phase;
  /** Such as "3 passed, 1 running". */
  tally: string;
  /** Why it is interrupted, or what went wrong in finishing it. */
  note?: string;
  open: OpenSession[];
  /** While the run is not active, its report stays the same as long as this does. */
  version: string;
}

/** A run as `view` lists it. */
export interface ListedRun extends RunSubject {
  id: string;
  label: string | null;
  createdAt: string;
  state: Phase;
  verdict: Report["verdict"];
  tally: string;
  /** Of a run of several versions, such as "regressed". */
  answer: string | null;
  /** Of an audit that has ended, such as "2 errors, 1 warning". */
  bugs?: string;
  /** Why its logs cannot be read. */
  damage?: string;
  note: string | null;
  queue: string | null;
  waiting: number;
  running: { id: string; worker?: string; progress: string }[];
}

export interface RunList {
  /** Some rows may yet gain their bugs or their damage, from logs that are still to be read. */
  hasUnread: boolean;
  total: number;
  /** How many runs the filter lets through. */
  matching: number;
  /** The newest of those first. */
  runs: ListedRun[];
  /** All that are running or queued, the oldest first. */
  open: ListedRun[];
  workers: { name: string; queues: string[]; sessions: string[] }[];
  /** Of runs that cannot be read. */
  problems: string[];
}

export interface Trends {
  /** The oldest first. */
  points: TrendPoint[];
  /** How many runs have been read, of how many. The rest come with later requests. */
  read: number;
  total: number;
}
