import { sum } from "@dhelix-e2e/base";
import { readsOf } from "./reads.ts";
import { decidingChecks, type SessionSummary, type TurnRecord } from "./summary.ts";

export const PROGRESS_FILE = ".e2e-progress.json";

const MAX_FILES_NAMED = 5000;
const MAX_SUBJECT = 60;

export type Progress = ReturnType<typeof progressOf>;

/** The content of the progress file. Users poll these fields. */
export function progressOf(summary: SessionSummary, now: string) {
  const { start, end, turns } = summary;
  const failures = decidingChecks(summary).filter(({ verdict }) => verdict === "failed");
  const errors = [
    ...turns.flatMap((turn) => turn.problem ?? []),
    ...failures.map(({ type, message }) => `${type}: ${message}`),
  ];
  if (end && end.verdict !== "passed" && errors.length === 0) errors.push(end.message);
  return {
    formatVersion: 1,
    /** Counts from 1; 0 before the first turn. */
    currentTurn: turns.length,
    totalTurns: start?.totalTurns ?? 0,
    turnName: turns.at(-1)?.name ?? "",
    /** `completed` only for a session that passed. */
    status: end === undefined ? "running" : end.verdict === "passed" ? "completed" : "failed",
    /** Exchanges in the current turn. */
    iterations: turns.at(-1)?.exchanges.length ?? 0,
    totalIterations: sum(turns.map(({ exchanges }) => exchanges.length)),
    dhelixReads: turns.flatMap((turn) => readsOf(turn, start?.instructionFile ?? "")).length,
    lastToolCall: turns.findLast((turn) => turn.toolUses.length > 0)?.toolUses.at(-1)?.name ?? "",
    filesCreated: summary.filesCreated.slice(0, MAX_FILES_NAMED),
    errors,
    startedAt: start?.ts ?? now,
    lastUpdatedAt: now,
  } as const;
}

/** The call whose result the model waits for, if there is one. */
function describeCall({ status, exchanges, toolUses }: TurnRecord): string {
  const latest = exchanges.findLast(({ side }) => !side)?.index;
  const call = toolUses.find(({ exchange, result }) => exchange === latest && !result);
  if (!call || status !== "running") return "";
  const { command, path, pattern } = call.actions[0] ?? {};
  const subject = (command ?? pattern ?? path ?? "").split("\n")[0]?.slice(0, MAX_SUBJECT);
  return `running ${call.name}${subject ? ` (${subject})` : ""}, `;
}

/** What a running session is doing, in one line. Turns count from 0, as in reports. */
export function describeProgress(summary: SessionSummary): string {
  const { start, turns, notices, checks } = summary;
  const turn = turns.at(-1);
  if (!start || !turn) {
    // Set-up gives notice of whatever takes long, such as warming a cache.
    const notice = notices.at(-1);
    return notice?.level === "info" ? `setting up: ${notice.message}` : "setting up";
  }
  const name = turn.name === `turn ${turn.index}` ? "" : ` (${turn.name})`;
  const left = start.totalTurns - turns.length;
  const { iterations, dhelixReads, filesCreated } = progressOf(summary, "");
  const counts = `exchanges ${iterations}, ${start.instructionFile} reads ${dhelixReads}, files created ${filesCreated.length}`;
  if (checks.length > 0) return `grading the final result, checks done ${checks.length}`;
  const doing = turn.status === "running" ? "turn" : "grading turn";
  return `${doing} ${turn.index}${name}, ${left} to go: ${describeCall(turn)}${counts}`;
}
