/** Answers the questions of the page that `view` serves. It only reads. */
import { InputError, unique } from "@dhelix-e2e/base";
import { describeProgress, subjectOf, summarize } from "@dhelix-e2e/core";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import { hasEnded, type RunReader } from "@dhelix-e2e/daemon/read/reader";
import {
  buildReport,
  type ComparisonData,
  compareReports,
  comparisonData,
  detailOf,
  type ListedRun,
  type LiveRun,
  type Overview,
  overviewOf,
  type Report,
  type RunList,
  type SessionDetail,
  sessionReport,
  type Trends,
} from "@dhelix-e2e/reports";
import { listRuns, statusOf } from "../runs/list.ts";
import { changedAt, RunDigests } from "./digests.ts";

const MAX_TREND_RUNS = 1000;
/** How long one request may read logs. The list is of use without them, so it comes at once and is asked for again. */
const SLICE_MS = { list: 40, trends: 400 };

async function listedRun(reader: RunReader): Promise<ListedRun> {
  const { row, sessions, tally } = await statusOf(reader);
  const running: ListedRun["running"] = [];
  for (const [at, { id }] of reader.manifest.sessions.entries()) {
    if (sessions[at]?.status !== "running") continue;
    const progress = describeProgress(summarize((await reader.read(id)).events));
    running.push({ id, worker: sessions[at].worker, progress });
  }
  // What was queued is taken up again when its daemon is.
  const { waiting = 0, interrupted = 0 } = row.counts;
  return { ...row, tally, waiting: waiting + interrupted, running };
}

export class ViewSite {
  private readonly digests: RunDigests;
  /** By run: the words that the filter looks in. */
  private readonly words = new Map<string, string>();

  constructor(private readonly runs: RunDirectory) {
    this.digests = new RunDigests(runs);
  }

  /** The newest `rows` runs that hold all the words of `text`. */
  async list(rows: number, text: string): Promise<RunList> {
    const ids = (await this.runs.ids()).reverse();
    const matching = await this.matching(ids, text);
    const newest = matching.slice(0, rows);
    const openIds = await this.runs.openIds();
    const { listed, problems } = await listRuns(
      this.runs,
      unique([...newest, ...openIds]),
      listedRun,
    );
    for (const { id, state } of listed) if (state === "active") this.digests.unsettle(id);
    const atRest = listed.filter(({ id, state }) => state !== "active" && newest.includes(id));
    await this.digests.update(
      atRest.map(({ id }) => id),
      SLICE_MS.list,
    );
    const runs = listed.map((run) =>
      atRest.includes(run) ? { ...run, ...this.digests.get(run.id)?.row } : run,
    );
    return {
      total: ids.length - problems.length,
      matching: Math.max(0, matching.length - problems.length),
      runs: runs.filter(({ id }) => newest.includes(id)),
      open: openIds.flatMap((id) => runs.find((run) => run.id === id) ?? []),
      workers: await this.runs.workers(),
      problems,
      hasUnread: atRest.some(({ id }) => !this.digests.get(id)),
    };
  }

  async standing(reference: string): Promise<LiveRun> {
    const reader = await this.runs.open(reference);
    const { row, sessions, note, tally } = await statusOf(reader);
    const { id, state: phase } = row;
    const open = sessions.flatMap((session, at) =>
      hasEnded(session) ? [] : { ...session, id: reader.manifest.sessions[at]?.id ?? "" },
    );
    if (phase === "active") this.digests.unsettle(id);
    const changes = phase === "active" ? [] : [tally, changedAt(this.runs, id)];
    return { id, phase, tally, note, open, version: [id, phase, ...changes].join(" ") };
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
    await this.digests.update(ids.toReversed(), SLICE_MS.trends);
    const digests = ids.flatMap((id) => this.digests.get(id) ?? []);
    return {
      points: digests.flatMap(({ points }) => points),
      read: digests.length,
      total: ids.length,
    };
  }

  private async matching(ids: string[], text: string): Promise<string[]> {
    const wanted = text.toLowerCase().split(/\s+/).filter(Boolean);
    if (wanted.length === 0) return ids;
    const unread = ids.filter((id) => !this.words.has(id));
    await listRuns(this.runs, unread, async ({ manifest }) => {
      const { id, label, createdAt, sessions } = manifest;
      const kind = sessions.every(({ drill }) => drill) ? "audit" : "";
      const words = [id, label, createdAt, kind, ...Object.values(subjectOf(manifest))];
      this.words.set(id, words.join(" ").toLowerCase());
    });
    return ids.filter((id) => wanted.every((word) => this.words.get(id)?.includes(word)));
  }

  private async report(reference: string): Promise<Report> {
    const reader = await this.runs.open(reference);
    const state = await reader.state().catch((error: unknown) => {
      // The list is to show the damage too.
      this.digests.unsettle(reader.manifest.id);
      throw error;
    });
    return buildReport(state);
  }
}
