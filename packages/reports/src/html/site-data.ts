/** What `view` answers to its page. */
import type { RunSubject } from "@dhelix-e2e/core";
import type { TrendPoint } from "../content/trends.ts";
import type { Report } from "../model/schema.ts";

export interface ListedRun extends RunSubject {
  id: string;
  createdAt: string;
  phase: "active" | "finished" | "interrupted";
  verdict: Report["verdict"];
  /** Such as "3 passed, 1 running". */
  tally: string;
  note?: string;
  queue?: string;
  waiting: number;
  running: { id: string; worker?: string; progress: string }[];
}

export interface RunList {
  total: number;
  /** The newest first. */
  runs: ListedRun[];
  workers: { name: string; queues: string[]; running: number }[];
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
