import type {
  HistoryChange,
  HistorySeen,
  LayoutChange,
  ModelReply,
  Outcome,
  SidePurpose,
  Usage,
} from "@dhelix-e2e/fixtures";
import type { CassetteOrigin } from "@dhelix-e2e/fixtures/cassette";
import type { AuxiliaryRequest, ReplyOrigin, Transport } from "@dhelix-e2e/fixtures/gateway";
import type { Finding } from "@dhelix-e2e/fixtures/replay";
import type { AgentCost, RuleFinding } from "@dhelix-e2e/fixtures/rules";
import type { FailureKind, WireId } from "@dhelix-e2e/fixtures/wire";
import type { SandboxKind } from "@dhelix-e2e/sandbox";
import type { FileChange } from "@dhelix-e2e/sandbox/workspace";
import type { ToolAction } from "../analysis/shell/tool-action.ts";
import type { AgentEvent, ReportedUsage, TurnEnding } from "./agent.ts";
import type { CheckResult } from "./check-result.ts";
import type { Controls } from "./controls.ts";
import type { Score } from "./harbor-task.ts";
import type { Judgement } from "./judgement.ts";
import type { McpCall } from "./mcp.ts";
import type { UserAction } from "./user-actions.ts";

export const EVENT_FORMAT_VERSION = 1;

export type Verdict = "passed" | "failed" | "diverged" | "errored" | "unverified" | "cancelled";
export type ErrorCause = "upstream" | "harness";

/** Where a session's replies came from. */
export type ReplySupply =
  | { kind: "live"; model: string; endpoint: string }
  | { kind: "cassette"; path: string; origin: CassetteOrigin }
  | { kind: "script" };

/** From here on, a replayed session's replies came from a live model. It is then neither a replay nor a live score. */
export interface WentLive {
  reason: "turn" | "divergence";
  turn: number;
  exchange: number;
  model: string;
  endpoint: string;
  divergence?: Finding;
}

/** How an agent can be watched: its output protocol, and whether it bypasses the gateway. */
export interface AgentView {
  output: string;
  direct: boolean;
  /** Globs of the workspace files that it keeps for itself. */
  bookkeeping?: readonly string[];
  controls?: Controls;
}

export interface SessionStart {
  /** The evidence folder, on `host`. */
  dir: string;
  host: string;
  /** The daemon that ran it, if one did. */
  worker?: string;
  /** An earlier attempt was cut short, and this one replayed its journal. */
  resumed?: boolean;
  sandbox: SandboxKind;
  supply: ReplySupply;
  instructionFile: string;
  agent?: AgentView;
  totalTurns: number;
}

export interface ExchangeRecord {
  turn: number;
  index: number;
  wire: WireId;
  transport: Transport;
  continued: boolean;
  origin: ReplyOrigin;
  /** It stands beside the conversation, as a request for a title, a summary or a memory does. */
  side: boolean;
  purpose?: SidePurpose;
  /** For a sub-agent's exchange: the id of the call that began it. */
  subagent?: string;
  /** For the agent's answer to its own notification: the id of the call whose work had ended. */
  followsUp?: string;
  /** How it differs from the request before it in the conversation proper. */
  history?: HistoryChange;
  /** The first logs have none. */
  layout?: LayoutChange;
  status: number;
  finish: ModelReply["finish"];
  text: string;
  error?: string;
  /** The kind of its error. The first logs have none. */
  failure?: FailureKind;
  usage?: Usage;
  durationMs: number;
}

export interface ToolCallRecord {
  turn: number;
  exchange: number;
  id: string;
  name: string;
  arguments: string;
  actions: ToolAction[];
  /** The id of the call that began the sub-agent that made this one. */
  subagent?: string;
}

/** Later news of a call that was still running when it returned. */
interface ToolUpdate {
  turn: number;
  id: string;
  text: string;
  /** The text is some of what it printed. */
  isOutput?: boolean;
  outcome?: Outcome;
}

export interface TurnEnd {
  turn: number;
  reply: string;
  /** Why the turn did not complete; absent when it did. */
  problem?: string;
  /** An error that the suite let the turn end in. The turn counts as completed. */
  reportedError?: string;
  cause?: TurnEnding["cause"];
  /** The turns whose prompts the model was sent in this one. */
  promptsSent: number[];
  history?: HistorySeen;
  agentEvents: AgentEvent[];
  /** The text on the agent's terminal, if it has one. */
  screen?: string;
  /** What the suite's MCP server was asked. */
  mcpCalls?: McpCall[];
  /** The last of each count that the agent gave. */
  reportedUsage?: ReportedUsage;
  changes: FileChange[];
  /** Of the session so far. */
  agentCost?: AgentCost;
}

export interface SessionEnd extends Score {
  verdict: Verdict;
  cause: ErrorCause | null;
  message: string;
  /** Whether a limit, a crash or the like decided the verdict. If so, no grading can change it. */
  stopped: boolean;
  /** Set when the agent failed by running out of time or by crashing, whatever its suite was looking for. */
  stoppedBy?: "time_limit" | "crash";
  divergence?: Finding;
  /** Why the suite does not apply to this agent. The verdict is then `unverified`. */
  notApplicable?: string;
  /** It failed as its suite expects, for this reason, and so does not fail the run. */
  knownFailure?: string;
  /** A resumed session left its journal and went on live. It stays out of pass rates. */
  journalDiverged?: boolean;
  /** It errored for want of room, so a queue tries it again. */
  diskFull?: boolean;
  /** Of the tool calls and the files that write and edit tools made, with volatile text masked. */
  workDigest: string;
}

/** Readers skip kinds that they do not know, so adding a kind or a field needs no new version. */
export type EventBody =
  | ({ type: "session_start" } & SessionStart)
  /** `image` is the digest of one that the session built for itself. */
  | { type: "workspace_ready"; files: FileChange[]; image?: string }
  | { type: "turn_start"; turn: number; name: string; prompt: string }
  | ({ type: "exchange" } & ExchangeRecord)
  | ({ type: "auxiliary_request" } & AuxiliaryRequest)
  | ({ type: "tool_call" } & ToolCallRecord)
  | {
      type: "tool_result";
      turn: number;
      id: string;
      failed: boolean;
      text: string;
      running?: boolean;
      flagged?: boolean;
    }
  | ({ type: "tool_update" } & ToolUpdate)
  | ({ type: "drift" } & Finding)
  | ({ type: "user_action" } & UserAction)
  | ({ type: "finding" } & RuleFinding)
  | ({ type: "went_live" } & WentLive)
  /** The first of thousands of changes, before a turn's end; or what background work changed after the last turn. */
  | { type: "files_changed"; turn: number; changes: FileChange[] }
  | ({ type: "turn_end" } & TurnEnd)
  | { type: "check"; turn: number | null; result: CheckResult }
  | ({ type: "judgement" } & Judgement)
  | { type: "notice"; level: "info" | "warning"; message: string }
  | { type: "heartbeat"; filesCreated: string[] }
  | ({ type: "session_end" } & SessionEnd);

export type SessionEvent = { v: number; seq: number; ts: string } & EventBody;
