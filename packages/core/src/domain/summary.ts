import type { Finding } from "@dhelix-e2e/fixtures/replay";
import type { RuleFinding } from "@dhelix-e2e/fixtures/rules";
import type { FileChange } from "@dhelix-e2e/sandbox/workspace";
import type { CheckResult } from "./check-result.ts";
import type {
  ExchangeRecord,
  SessionEnd,
  SessionEvent,
  SessionStart,
  ToolCallRecord,
  TurnEnd,
  WentLive,
} from "./events.ts";
import type { Judgement } from "./judgement.ts";
import type { UserAction } from "./user-actions.ts";

/** A heartbeat names at most this many files. */
export const MAX_HEARTBEAT_FILES = 200;

export interface ToolUse extends ToolCallRecord {
  ts?: string;
  /** Absent when no result was ever seen. */
  result?: ToolResult;
}

interface ToolResult {
  /** True unless it is known to have succeeded, and so also while it is `running`. */
  failed: boolean;
  text: string;
  ts?: string;
  /** The request marked it as an error, in a field that the model sees. */
  flagged?: boolean;
  /** It went on in the background, and has not been seen to end. */
  running?: boolean;
  /** It went on in the background, and nobody has seen what it printed there. */
  unread?: boolean;
}

export interface TurnRecord extends Omit<TurnEnd, "turn"> {
  index: number;
  name: string;
  prompt: string;
  status: "running" | "completed" | "failed";
  startedAt: string;
  endedAt?: string;
  exchanges: (ExchangeRecord & { ts?: string; seq?: number })[];
  toolUses: ToolUse[];
  userActions?: (UserAction & { ts?: string })[];
  /** Links, and whether files are executable. */
  formChanges?: FileChange[];
  checks: CheckResult[];
  findings?: RuleFinding[];
}

/** All that an event log says about its session so far. */
export interface SessionSummary {
  start?: SessionStart & { ts: string };
  end?: SessionEnd & { ts: string };
  startingFiles: FileChange[];
  image?: string;
  turns: TurnRecord[];
  /** Those after the last turn. */
  checks: CheckResult[];
  judgement?: Judgement;
  drift: Finding[];
  wentLive?: WentLive;
  notices: { level: "info" | "warning"; message: string }[];
  filesCreated: string[];
}

export function emptySummary(): SessionSummary {
  return { startingFiles: [], turns: [], checks: [], drift: [], notices: [], filesCreated: [] };
}

export function begunTurn(
  index: number,
  name: string,
  prompt: string,
  startedAt: string,
): TurnRecord {
  const begun = { index, name, prompt, startedAt, status: "running" as const, reply: "" };
  const lists = { promptsSent: [], exchanges: [], toolUses: [], agentEvents: [], changes: [] };
  return { ...begun, ...lists, checks: [] };
}

function applyTurnEvent(turn: TurnRecord, event: SessionEvent): void {
  if (event.type === "exchange") turn.exchanges.push(event);
  if (event.type === "user_action") turn.userActions = [...(turn.userActions ?? []), event];
  // Spread copies would each get a shape of their own on Node 20, and make the search below slow.
  if (event.type === "tool_call") turn.toolUses.push(Object.assign({}, event));
  if (event.type === "check") turn.checks.push(event.result);
  if (event.type === "finding") {
    const { rule, severity, exchange, message, evidence } = event;
    turn.findings ??= [];
    turn.findings.push({ rule, severity, turn: turn.index, exchange, message, evidence });
  }
  if (event.type === "tool_result") {
    const use = turn.toolUses.find(({ id, result }) => id === event.id && !result);
    if (use) use.result = { failed: event.failed, text: event.text, ts: event.ts };
    if (use?.result && event.flagged) use.result.flagged = true;
    if (use?.result && event.running) Object.assign(use.result, { running: true, unread: true });
  }
  if (event.type === "tool_update") {
    const result = turn.toolUses.findLast(({ id }) => id === event.id)?.result;
    const { text, isOutput, outcome, ts } = event;
    if (!result) return;
    if (text !== "") result.text += `\n${text}`;
    if (isOutput) result.unread = false;
    if (outcome) Object.assign(result, { failed: outcome !== "succeeded", running: false, ts });
  }
  if (event.type === "files_changed" || event.type === "turn_end") {
    turn.changes = turn.changes.concat(event.changes.filter(({ form }) => !form));
    const forms = event.changes.filter(({ form }) => form);
    if (forms.length > 0) turn.formChanges = (turn.formChanges ?? []).concat(forms);
  }
  if (event.type === "turn_end") {
    const { v: _v, seq: _seq, type: _type, turn: _turn, changes: _changes, ts, ...ending } = event;
    const status = event.problem === undefined ? "completed" : "failed";
    Object.assign(turn, ending, { endedAt: ts, status });
  }
}

/** Each summary's `filesCreated` as a set. Making one of a hundred thousand paths anew would hold up the daemon. */
const createdSets = new WeakMap<SessionSummary, Set<string>>();

function noteCreatedFiles(summary: SessionSummary, event: SessionEvent): void {
  const paths = createdSets.get(summary) ?? new Set(summary.filesCreated);
  createdSets.set(summary, paths);
  if (event.type === "heartbeat") {
    // A full heartbeat may leave files out, so it only adds to those that are known.
    if (event.filesCreated.length < MAX_HEARTBEAT_FILES) paths.clear();
    for (const path of event.filesCreated) paths.add(path);
  } else if (event.type === "files_changed" || event.type === "turn_end") {
    for (const { path, change } of event.changes) {
      if (change === "created") paths.add(path);
      if (change === "deleted") paths.delete(path);
    }
  } else return;
  summary.filesCreated = [...paths];
}

export function applyEvent(summary: SessionSummary, event: SessionEvent): void {
  if (event.type === "session_start") summary.start = event;
  if (event.type === "session_end") summary.end = event;
  if (event.type === "went_live") summary.wentLive = event;
  if (event.type === "judgement") summary.judgement = event;
  if (event.type === "workspace_ready") summary.startingFiles = event.files;
  if (event.type === "workspace_ready" && event.image) summary.image = event.image;
  if (event.type === "notice") summary.notices.push({ level: event.level, message: event.message });
  noteCreatedFiles(summary, event);
  if (event.type === "check" && event.result.warning) {
    summary.notices.push({ level: "warning", message: event.result.warning });
  }
  if (event.type === "check" && event.turn === null) summary.checks.push(event.result);
  if (event.type === "drift") {
    const { turn, exchange, field, summary: what, diff } = event;
    summary.drift.push({ turn, exchange, field, summary: what, diff });
  }
  if (event.type === "turn_start") {
    summary.turns[event.turn] = begunTurn(event.turn, event.name, event.prompt, event.ts);
    // A session that a test drives learns of its turns as they come.
    if (summary.start && summary.start.totalTurns <= event.turn) {
      summary.start = { ...summary.start, totalTurns: event.turn + 1 };
    }
  }
  const turn = "turn" in event && event.turn !== null ? summary.turns[event.turn] : undefined;
  if (turn) applyTurnEvent(turn, event);
}

export function summarize(events: Iterable<SessionEvent>): SessionSummary {
  const summary = emptySummary();
  for (const event of events) applyEvent(summary, event);
  return summary;
}

export function allChecks(summary: SessionSummary): CheckResult[] {
  return [...summary.turns.flatMap((turn) => turn.checks), ...summary.checks];
}

export function allFindings(summary: SessionSummary): RuleFinding[] {
  return summary.turns.flatMap((turn) => turn.findings ?? []);
}

export function decidingChecks(summary: SessionSummary): CheckResult[] {
  return allChecks(summary).filter(({ advisory }) => !advisory);
}
