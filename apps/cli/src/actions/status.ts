import { InputError } from "@dhelix-e2e/base";
import { firstNames, type RunSubject, type Standing, subjectOf, worstOf } from "@dhelix-e2e/core";
import type { WorkerInfo } from "@dhelix-e2e/daemon/control/protocol";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import {
  type RunReader,
  type RunStanding,
  type SessionStanding,
  tally,
  verdictOf,
} from "@dhelix-e2e/daemon/read/reader";
import { type WhereOptions, withRuns } from "@dhelix-e2e/library/runs/open";
import { formatTable, printJson, say, warn } from "../output/print.ts";

const FORMAT_VERSION = 1;

interface RunRow extends RunSubject {
  id: string;
  createdAt: string;
  state: RunStanding["phase"];
  verdict: Standing;
  queue: string | null;
  counts: Record<string, number>;
  note: string | null;
}

const standingOf = (session: SessionStanding): Standing => verdictOf(session) ?? "unfinished";

function runRow({ manifest, placement }: RunReader, standing: RunStanding): RunRow {
  const { phase, note, sessions } = standing;
  return {
    id: manifest.id,
    createdAt: manifest.createdAt,
    state: phase,
    verdict: worstOf(sessions.map(standingOf)),
    queue: placement?.queue ?? null,
    ...subjectOf(manifest),
    counts: tally(sessions).counts,
    note: note ?? sessions.find(({ reason }) => reason)?.reason ?? null,
  };
}

function workerTable(workers: readonly WorkerInfo[]): string {
  if (workers.length === 0) return "";
  const rows = workers.map(({ name, pid, queues, sessions }) => [
    name,
    pid,
    queues.join(","),
    sessions.length,
  ]);
  return `\n${formatTable([["WORKER", "PID", "QUEUES", "RUNNING"], ...rows])}`;
}

async function showRuns(runs: RunDirectory, limit: number, asJson: boolean): Promise<void> {
  const ids = (await runs.ids(limit + 1)).reverse();
  const shown: { row: RunRow; sessions: string }[] = [];
  for (const id of ids.slice(0, limit)) {
    try {
      const reader = await runs.reader(id);
      const standing = await reader.standing();
      shown.push({ row: runRow(reader, standing), sessions: tally(standing.sessions).text });
    } catch (error) {
      // One damaged run must not hide the others.
      if (error?.constructor !== InputError) throw error;
      warn((error as InputError).message);
    }
  }
  const workers = await runs.workers();
  if (asJson) {
    return printJson({ formatVersion: FORMAT_VERSION, runs: shown.map(({ row }) => row), workers });
  }
  const rows = shown.map(({ row, sessions }) => [
    row.id,
    row.state,
    row.verdict,
    sessions,
    firstNames(row.suites, 2),
    firstNames(row.agents, 1),
    firstNames(row.models, 1),
    row.note ?? "",
  ]);
  const heading = ["RUN", "STATE", "VERDICT", "SESSIONS", "SUITES", "AGENT", "MODEL", ""];
  const table = ids.length > 0 ? formatTable([heading, ...rows]) : "No runs yet.\n";
  process.stdout.write(table + workerTable(workers));
  if (ids.length > limit) say(`These are the newest ${limit}; --limit shows more.`);
}

async function detailOf(
  reader: RunReader,
  sessionId: string,
  { status, reason }: SessionStanding,
): Promise<string> {
  if (status === "passed") return "";
  if (status === "waiting") return reason ?? "its turn has not come";
  const { summarize } = await import("@dhelix-e2e/core");
  const { describeProgress } = await import("@dhelix-e2e/core");
  const summary = summarize((await reader.read(sessionId)).events);
  return summary.end?.message.split("\n")[0] ?? (summary.start ? describeProgress(summary) : "");
}

async function showSessions(runs: RunDirectory, reference: string, asJson: boolean): Promise<void> {
  const reader = await runs.open(reference);
  const standing = await reader.standing();
  const workers = await runs.workers();
  const sessions = [];
  for (const [at, plan] of reader.manifest.sessions.entries()) {
    const session = standing.sessions[at] ?? { status: "waiting" };
    const { id, suite, agent, agentVersion, model, mode } = plan;
    const { status, worker = null } = session;
    const detail = await detailOf(reader, id, session);
    const state = { status, verdict: standingOf(session), worker, detail };
    sessions.push({ id, suite, agent, agentVersion, model, mode, ...state });
  }
  const run = runRow(reader, standing);
  if (asJson) return printJson({ formatVersion: FORMAT_VERSION, ...run, sessions, workers });
  const rows = sessions.map((one) => [one.id, one.model, one.status, one.worker ?? "", one.detail]);
  const table = formatTable([["SESSION", "MODEL", "STATUS", "WORKER", ""], ...rows]);
  process.stdout.write(`Run ${run.id} is ${run.state}: ${tally(standing.sessions).text}\n`);
  process.stdout.write(`Agent: ${run.agents.join(", ")}\n\n${table}${workerTable(workers)}`);
  if (standing.note !== undefined) say(standing.note);
}

export function status(
  reference: string | undefined,
  { json = false, limit, ...where }: WhereOptions & { json?: boolean; limit: number },
): Promise<void> {
  return withRuns(where, (runs) =>
    reference === undefined ? showRuns(runs, limit, json) : showSessions(runs, reference, json),
  );
}
