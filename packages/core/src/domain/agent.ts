import type { JsonObject } from "@dhelix-e2e/base";
import type { Dialect, Outcome } from "@dhelix-e2e/fixtures";
import type { WireId } from "@dhelix-e2e/fixtures/wire";
import type { Sandbox } from "@dhelix-e2e/sandbox";
import type { AskedFeatures, Featured } from "./features.ts";
import type { KeyStep } from "./keys.ts";
import type { ToolDialect } from "./tools.ts";
import type { Means } from "./user-actions.ts";

/** A text, or the name of the run's secret that follows `lead`. */
export type Extra = string | { secret: string; lead: string };

/** What `--env` and `--agent-arg` add. */
export interface AgentExtras {
  env: Record<string, Extra>;
  args: Extra[];
}

/** An agent as found on a machine. It is JSON, and is frozen into the run. */
export interface AgentInstall {
  /** Its name in reports and cassette paths. */
  id: string;
  /** The adapter that drives it. */
  adapter: string;
  /** The flags that select it again. */
  selector: string[];
  version: string;
  /** A hash of the files that run. Installs with the same are the same agent. */
  build?: string;
  /** The executable or checkout at which it was found. */
  location?: string;
  /** The start of its argv, with host paths. */
  command: string[];
  /** Host paths that it must be able to read. */
  readable: string[];
  /** Whatever else its adapter needs, such as the content of an agent file. */
  settings?: JsonObject;
  extras?: AgentExtras;
  /** What experiments found out about it, in the fields of an agent file. Its adapter or file outranks this. */
  calibration?: JsonObject;
  /** Set for an agent that talks to its vendor's service, past the gateway. These are names of variables. */
  direct?: { login: string; credentials: string[] };
}

/** The agent that is meant when none is named. Its other forms have ids that begin with this one. */
export const DEFAULT_AGENT = "dhelix";

export const isDefaultAgent = (selector: string): boolean =>
  new RegExp(`^${DEFAULT_AGENT}(-[a-z]+)?$`).test(selector);

/** The output protocol of an agent that prints its reply and nothing else. */
export const PLAIN_OUTPUT = "text";
/** That of an agent which draws on a terminal. */
export const TERMINAL_OUTPUT = "terminal";

/** Whether an agent with this output protocol leaves its tools to be seen at the gateway alone. */
export const reportsNoTools = (output: string | undefined): boolean =>
  output === PLAIN_OUTPUT || output === TERMINAL_OUTPUT;

/** What an agent tells its user of tokens. */
export interface ReportedUsage {
  /** All that the service read and wrote: for the last request, for the turn or for the conversation. */
  total?: number;
  /** The same, added up from the kinds of tokens, where the agent gives both. */
  parts?: number;
  /** How many are in the window. */
  context?: number;
}

/** What an agent reports about itself, in the same words for every agent. */
export type AgentEvent =
  | { type: "conversation"; id: string }
  | { type: "text"; text: string }
  | { type: "tool_start"; id: string; name: string; arguments?: string; bySubagent?: boolean }
  | { type: "tool_end"; id: string; failed: boolean; output?: string }
  /** `id` is that of the call. An agent that `notifies` tells the model of the end, in a request of its own if need be. */
  | { type: "background_start"; id: string; kind: "command" | "agent"; notifies?: boolean }
  | { type: "background_end"; id: string; outcome: Outcome }
  /** What the agent has said since the last ending answered a notification of its own, and no prompt. */
  | { type: "follow_up_end" }
  | { type: "error"; message: string }
  /** The agent goes on after the error that it reported. */
  | { type: "recovered" }
  /** Trouble that the user is told of, and that does not fail the turn. */
  | { type: "notice"; message: string }
  | { type: "usage"; usage: ReportedUsage }
  | { type: "turn_end" };

/** What the gateway has seen of the current turn. */
export interface Traffic {
  /** Whether a request is under way. */
  isBusy: boolean;
  /** `isFinal` when it gives the agent no reason to go on. `at` is in epoch milliseconds. */
  lastReply?: { text: string; isFinal: boolean; at: number };
  /** The user has typed during the turn, and the model has not yet answered a request that holds the text. */
  awaitsTyped?: boolean;
  /** What the model wrote and what its tools returned. */
  texts?: string[];
}

export interface AgentContext {
  sandbox: Sandbox;
  /** The origin of the gateway, with no path. */
  gatewayUrl: string;
  token: string;
  model: string;
  /** For a direct agent: the variables that the user named. */
  credentials?: Record<string, string>;
  /** The user's own arguments for it. */
  args?: readonly string[];
  /** It may stand at a breakpoint, so no wait for it may end. */
  isDebugged?: boolean;
  /** The host paths that hold the agent's own files. */
  readable?: readonly string[];
  /** What the suite's user will do. With `permission`, the agent must be started so that it asks. */
  userWill?: readonly Means[];
  /** The features to switch on. The agent has them all. */
  features?: AskedFeatures;
  /** Answers the agent's request for a permission. Without it, all is allowed. */
  onPermission?(what: string): Promise<boolean>;
  traffic?(): Traffic;
  /** Takes each line of the agent's own output, understood or not. Those of `terminal` make an asciicast. */
  onRaw(stream: "stdout" | "stderr" | "terminal", line: string): void;
  /** Call it as soon as a line arrives: tool outcomes must be known before the agent's next request. */
  onEvent(event: AgentEvent): void;
  /** One of the agent's processes has ended, and its background work with it. */
  onExit?(): void;
}

export interface TurnEnding {
  reply: string;
  /** Set when the agent crashed, reported an error or gave up. */
  problem?: string;
  /** The problem is not one that the agent chose to report: it died, or stopped answering. */
  crashed?: boolean;
  /** Trouble that the agent told of without failing, such as a reply that was cut off. */
  notice?: string;
  /** What lies behind the problem, if not the agent's work: it never started, or it reported its service's error. */
  cause?: "launch" | "service";
}

/** What a terminal needs to know of a turn besides its prompt. */
export interface TurnInput {
  /** Pressed in place of typing the prompt. */
  keys?: readonly KeyStep[];
  /** No exchange is expected. */
  local?: boolean;
}

/** One conversation. The engine ends it by closing the sandbox, after which a pending `send` must settle. */
export interface Conversation {
  send(prompt: string, input?: TurnInput): Promise<TurnEnding>;
  /** The text on its terminal now. */
  screen?(): string;
  /** Asks the agent to end the pending turn. That it then reports the turn as aborted is no problem. */
  interrupt?(): void;
  /** Gives it a further prompt. The pending turn lasts until it has dealt with both. Rejects if it declines. */
  type?(text: string): Promise<void>;
  /** Ends the agent and all that it started, with no warning. The next `send` resumes the conversation. */
  kill?(): Promise<void>;
  /** What is wrong, if its lasting process has died. The next `send` would say so too. */
  death?(): string | undefined;
  /** A chance to exit in good order between turns, or after the last. Resolves to what was wrong with the exit, if anything. */
  close?(): Promise<string | undefined>;
}

export interface AgentDriver extends Featured {
  wire: WireId;
  /** The name of its output protocol, such as `stream-json`. */
  output: string;
  instructionFile: string;
  /** Nobody names an instruction file for it, and none was seen to reach the model. */
  lacksInstructionFile?: boolean;
  tools: ToolDialect;
  /** Whether a turn fails when the earlier conversation does not reach the model. */
  keepsHistory: boolean;
  /** Each turn is meant to be a task of its own. */
  beginsAfresh?: boolean;
  /** What a user can do to it besides giving it prompts. */
  means?: readonly Means[];
  /** Globs of the workspace files that the agent keeps for itself, and that are no part of its work. */
  bookkeeping?: readonly string[];
  /** The forms of its requests. */
  dialect?: Dialect;
  /** Set when the agent's output holds more than its reply, which is then the model's last text. */
  repliesThroughModel?: boolean;
  /** Lines that it prints in every turn, and that are no part of its reply. */
  banner?: readonly string[];
  /** Whether `E2E_MAX_CONTEXT_TOKENS` makes it shorten its history. Undefined when nobody has looked. */
  obeysWindow?: boolean;
  /** By design, an interrupt leaves its commands running in the background. */
  keepsCommands?: boolean;
  /** Its protocol has a place for counts of tokens. */
  reportsUsage?: boolean;
  start(context: AgentContext): Conversation | Promise<Conversation>;
}

export interface AgentSearch {
  /** The value of `--agent-path`. */
  path?: string;
  /** The value of `--agent-env`. */
  credentials?: string[];
  env: NodeJS.ProcessEnv;
  cwd: string;
}

/** How the engine reaches agents without knowing any. */
export interface AgentCatalog {
  /** Resolves an id, `all` or the path of an agent file. Throws InputError for an unknown or missing agent. */
  find(
    selector: string,
    search: AgentSearch,
  ): Promise<{ found: AgentInstall[]; missing: string[] }>;
  /** The ids that a value of `--harness` stands for. Throws InputError. */
  harnessIds(selector: string): readonly string[];
  /** Runs once for each run, after all input has been accepted. Resolves to the version, if only now is it known. */
  prepare(install: AgentInstall): Promise<string | undefined>;
  /** The same agent as this machine has it, perhaps in another version. Undefined when it has none. */
  relocate(install: AgentInstall, search: AgentSearch): Promise<AgentInstall | undefined>;
  driverFor(install: AgentInstall): AgentDriver;
}
