/** What is known of a run only from all of its events. Reading those is slow, so it is kept until the run changes. */
import { statSync } from "node:fs";
import { InputError, messageOf } from "@dhelix-e2e/base";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import {
  auditOverview,
  buildReport,
  describeOutcome,
  type ListedRun,
  type TrendPoint,
  trendPoints,
} from "@dhelix-e2e/reports";

export interface RunDigest {
  points: TrendPoint[];
  /** What its row in the list says instead, or as well. */
  row: Partial<Pick<ListedRun, "verdict" | "tally" | "bugs" | "damage">>;
}

/** Resuming a run, and finishing it, each change its folder. One that is only in a shared Redis has none. */
export const changedAt = ({ store }: RunDirectory, runId: string): number | undefined =>
  statSync(store.runDir(runId), { throwIfNoEntry: false })?.mtimeMs;

export class RunDigests {
  private readonly known = new Map<string, RunDigest & { changedAt: number | undefined }>();
  /** Runs that were seen at work, and may have changed without a sign. */
  private readonly unsettled = new Set<string>();

  constructor(private readonly runs: RunDirectory) {}

  get(runId: string): RunDigest | undefined {
    return this.known.get(runId);
  }

  unsettle(runId: string): void {
    this.unsettled.add(runId);
  }

  /** Reads those that are new or have changed, in this order, until `sliceMs` have passed. */
  async update(ids: readonly string[], sliceMs: number): Promise<void> {
    for (const id of ids) {
      const hasChanged = this.known.get(id)?.changedAt !== changedAt(this.runs, id);
      if (this.unsettled.delete(id) || hasChanged) this.known.delete(id);
    }
    const deadline = performance.now() + sliceMs;
    for (const id of ids.filter((one) => !this.known.has(one))) {
      this.known.set(id, { changedAt: changedAt(this.runs, id), ...(await this.read(id)) });
      if (performance.now() > deadline) break;
    }
  }

  private async read(runId: string): Promise<RunDigest> {
    try {
      const reader = await this.runs.reader(runId);
      if ((await reader.standing()).phase === "active") {
        this.unsettle(runId);
        return { points: [], row: {} };
      }
      const report = buildReport(await reader.state());
      const audit = auditOverview(report);
      // The usual tally would put a plain "1 failed" beside a run that passed.
      const hasKnown = report.sessions.some(({ knownFailure }) => knownFailure);
      const tally = hasKnown && { tally: describeOutcome(report.sessions).replace(/\.$/, "") };
      return {
        // A regraded run holds the sessions of another, which would count twice.
        points: report.regradedFrom ? [] : trendPoints(report),
        row: { verdict: (audit ?? report).verdict, bugs: audit?.counts, ...tally },
      };
    } catch (error) {
      // Its other kinds, such as a Redis that is away, say nothing of the run.
      if (error?.constructor !== InputError) throw error;
      return { points: [], row: { damage: messageOf(error) } };
    }
  }
}
