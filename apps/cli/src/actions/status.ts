import { InputError } from "@dhelix-e2e/base";
import {
  firstNames,
  type RunSubject,
  type Standing,
  subjectOf,
  type Verdict,
  worstOf,
} from "@dhelix-e2e/core";
import type { WorkerInfo } from "@dhelix-e2e/daemon/control/protocol";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import {
  hasEnded,
  type RunReader,
  type RunStanding,
  type SessionStanding,
  tally,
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

const verdictOf = (session: SessionStanding): Standing =>
  hasEnded(session) ? (session.status as Verdict) : "unfinished";

function runRow(
  { manifest, placement }: RunReader,
  { phase, note, sessions }: RunStanding,
): RunRow {
  return {
    id: manifest.id,
    createdAt: manifest.createdAt,
    state: phase,
    verdict: worstOf(sessions.map(verdictOf)),
    queue: placement?.queue ?? null,
    ...subjectOf(manifest),
    counts: tally(sessions).counts,
    note: note ?? sessions.find(({ reason }) => reason)?.reason ?? null,
  };
}

function workerTable(workers: readonly WorkerInfo[]): string {
  const rows = workers.map(({ name, pid, queues, sessions }) => [
    name,
    `${pid}`,
    queues.join(","),
    `${sessions.length}`,
  ]);
  return workers.length > 0
    ? `\n${formatTable([["WORKER", "PID", "QUEUES", "RUNNING"], ...rows])}`
    : "";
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
  const table =
    ids.length > 0
      ? formatTable([
          ["RUN", "STATE", "VERDICT", "SESSIONS", "SUITES", "AGENT", "MODEL", ""],
          ...rows,
        ])
      : "No runs yet.\n";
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
  for (const [
    at,
    { id, suite, agent, agentVersion, model, mode },
  ] of reader.manifest.sessions.entries()) {
    const session = standing.sessions[at] ?? { status: "waiting" };
    const verdict = verdictOf(session);
    const detail = await detailOf(reader, id, session);
    sessions.push({
      id,
      suite,
      agent,
      agentVersion,
      model,
      mode,
      status: session.status,
      verdict,
      worker: session.worker ?? null,
      detail,
    });
  }
  const run = runRow(reader, standing);
  if (asJson) return printJson({ formatVersion: FORMAT_VERSION, ...run, sessions, workers });
  const rows = sessions.map(({ id, model, status, worker, detail }) => [
    id,
    model,
    status,
    worker ?? "",
    detail,
  ]);
  process.stdout.write(
    `Run ${run.id} is ${run.state}: ${tally(standing.sessions).text}\nAgent: ${run.agents.join(", ")}\n\n`,
  );
  process.stdout.write(
    formatTable([["SESSION", "MODEL", "STATUS", "WORKER", ""], ...rows]) + workerTable(workers),
  );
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
