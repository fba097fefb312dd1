import { firstNames } from "@dhelix-e2e/core";
import type { WorkerInfo } from "@dhelix-e2e/daemon/control/protocol";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import { type RunReader, type SessionStanding, verdictOf } from "@dhelix-e2e/daemon/read/reader";
import { listRuns, statusOf } from "@dhelix-e2e/library/runs/list";
import { type WhereOptions, withRuns } from "@dhelix-e2e/library/runs/open";
import { formatTable, printJson, say, warn } from "../output/print.ts";
import { progressFile, sayProgressFiles } from "../output/progress-files.ts";

const FORMAT_VERSION = 1;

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
  const { listed, problems } = await listRuns(runs, ids.slice(0, limit), statusOf);
  for (const problem of problems) warn(problem);
  const workers = await runs.workers();
  if (asJson) {
    return printJson({
      formatVersion: FORMAT_VERSION,
      runs: listed.map(({ row }) => row),
      workers,
    });
  }
  const hasLabels = listed.some(({ row }) => row.label !== null);
  const labelCell = (text: string | null): string[] => (hasLabels ? [text ?? ""] : []);
  const rows = listed.map(({ row, tally }) => [
    row.id,
    ...labelCell(row.label),
    row.state,
    row.answer ?? row.verdict,
    tally,
    firstNames(row.suites, 2),
    firstNames(row.agents, 1),
    firstNames(row.models, 1),
    row.note ?? "",
  ]);
  const heading = [
    "RUN",
    ...labelCell("LABEL"),
    "STATE",
    "VERDICT",
    "SESSIONS",
    "SUITES",
    "AGENT",
    "MODEL",
    "",
  ];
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
  const run = await statusOf(reader);
  const workers = await runs.workers();
  const sessions = [];
  for (const [at, plan] of reader.manifest.sessions.entries()) {
    const session = run.sessions[at] ?? { status: "waiting" };
    const { id, suite, agent, agentVersion, model, mode } = plan;
    const { status, worker = null } = session;
    const detail = await detailOf(reader, id, session);
    const state = { status, verdict: verdictOf(session) ?? "unfinished", worker, detail };
    sessions.push({
      id,
      suite,
      agent,
      agentVersion,
      model,
      mode,
      ...state,
      // On a shared Redis this reads the session's whole log, and the table does not show it.
      progressFile: asJson ? await progressFile(runs, reader, id) : undefined,
    });
  }
  const { row, note } = run;
  if (asJson) return printJson({ formatVersion: FORMAT_VERSION, ...row, sessions, workers });
  const rows = sessions.map((one) => [one.id, one.model, one.status, one.worker ?? "", one.detail]);
  const table = formatTable([["SESSION", "MODEL", "STATUS", "WORKER", ""], ...rows]);
  const name = row.label === null ? row.id : `${row.id} (${row.label})`;
  process.stdout.write(`Run ${name} is ${row.state}: ${run.tally}\n`);
  process.stdout.write(`Agent: ${row.agents.join(", ")}\n\n${table}${workerTable(workers)}`);
  sayProgressFiles(runs, reader);
  if (note !== undefined) say(note);
}

export function status(
  reference: string | undefined,
  { json = false, limit, ...where }: WhereOptions & { json?: boolean; limit: number },
): Promise<void> {
  return withRuns(where, (runs) =>
    reference === undefined ? showRuns(runs, limit, json) : showSessions(runs, reference, json),
  );
}
