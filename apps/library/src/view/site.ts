/** Answers the questions of the page that `view` serves. It only reads. */
import { statSync } from "node:fs";
import { InputError } from "@dhelix-e2e/base";
import { describeProgress, summarize } from "@dhelix-e2e/core";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import type { RunReader } from "@dhelix-e2e/daemon/read/reader";
import {
  buildReport,
  type ComparisonData,
  compareReports,
  comparisonData,
  detailOf,
  type ListedRun,
  type Overview,
  overviewOf,
  type Report,
  type RunList,
  type SessionDetail,
  sessionReport,
  type TrendPoint,
  type Trends,
  trendPoints,
} from "@dhelix-e2e/reports";
import { listRuns, statusOf } from "../runs/list.ts";

const MAX_TREND_RUNS = 1000;
/** How long one request may read runs for the trends, so that other requests get their turn. */
const TREND_SLICE_MS = 400;

/** A worker names each of its sessions as `run/session`. */
const runOfJob = (job: string): string | undefined => job.split("/")[0];

async function listedRun(reader: RunReader): Promise<ListedRun> {
  const { row, sessions, tally } = await statusOf(reader);
  const running: ListedRun["running"] = [];
  for (const [at, { id }] of reader.manifest.sessions.entries()) {
    if (sessions[at]?.status !== "running") continue;
    const progress = describeProgress(summarize((await reader.read(id)).events));
    running.push({ id, worker: sessions[at].worker, progress });
  }
  return { ...row, tally, waiting: row.counts.waiting ?? 0, running };
}

export class ViewSite {
  /** By run. Reading a run's every event is slow, so each is read again only when it has changed. */
  private readonly points = new Map<string, TrendPoint[]>();
  private readonly changedAt = new Map<string, number | undefined>();
  /** Runs that were seen at work. One in a shared Redis shows no other sign of having changed. */
  private readonly unsettled = new Set<string>();

  constructor(private readonly runs: RunDirectory) {}

  async list(rows: number): Promise<RunList> {
    const ids = (await this.runs.ids()).reverse();
    const workers = await this.runs.workers();
    // A queue starts with its oldest run, which may be far down the list.
    const atWork = new Set(workers.flatMap(({ sessions }) => sessions.map(runOfJob)));
    const wanted = ids.filter((id, at) => at < rows || atWork.has(id));
    const { listed: runs, problems } = await listRuns(this.runs, wanted, listedRun);
    for (const { id, state } of runs) if (state === "active") this.unsettled.add(id);
    return { total: ids.length - problems.length, runs, workers, problems };
  }

  async run(reference: string): Promise<Overview> {
    return overviewOf(await this.report(reference));
  }

  async session(reference: string, sessionId: string): Promise<SessionDetail> {
    const reader = await this.runs.open(reference);
    const plan = reader.manifest.sessions.find(({ id }) => id === sessionId);
    if (!plan) throw new InputError(`Run ${reader.manifest.id} has no session ${sessionId}.`);
    const summary = summarize((await reader.read(plan.id)).events);
    return detailOf(sessionReport(plan, summary), summary);
  }

  async comparison(base: string, reference: string): Promise<ComparisonData> {
    const next = await this.report(reference);
    return comparisonData(compareReports(await this.report(base), next), next);
  }

  /** The newest runs are read first. */
  async trends(): Promise<Trends> {
    const ids = await this.runs.ids(MAX_TREND_RUNS);
    this.forgetChanged(ids);
    const deadline = performance.now() + TREND_SLICE_MS;
    for (const id of ids.filter((one) => !this.points.has(one)).reverse()) {
      this.points.set(id, await this.pointsOf(id));
      if (performance.now() > deadline) break;
    }
    return {
      points: ids.flatMap((id) => this.points.get(id) ?? []),
      read: ids.filter((id) => this.points.has(id)).length,
      total: ids.length,
    };
  }

  /** Resuming a run, and finishing it, each change its folder. */
  private forgetChanged(ids: readonly string[]): void {
    for (const id of ids) {
      const changedAt = statSync(this.runs.store.runDir(id), { throwIfNoEntry: false })?.mtimeMs;
      if (this.unsettled.has(id) || changedAt !== this.changedAt.get(id)) this.points.delete(id);
      this.changedAt.set(id, changedAt);
    }
    this.unsettled.clear();
  }

  private async pointsOf(runId: string): Promise<TrendPoint[]> {
    try {
      const reader = await this.runs.reader(runId);
      if ((await reader.standing()).phase === "active") {
        this.unsettled.add(runId);
        return [];
      }
      // A regraded run holds the sessions of another, which would count twice.
      return reader.manifest.regradedFrom ? [] : trendPoints(buildReport(await reader.state()));
    } catch (error) {
      // The list of runs names those that are damaged.
      if (error instanceof InputError) return [];
      throw error;
    }
  }

  private async report(reference: string): Promise<Report> {
    return buildReport(await (await this.runs.open(reference)).state());
  }
}
