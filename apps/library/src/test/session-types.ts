/** What a test gives `openSession` and gets from it. */
import type { CustomCheckRequest, CustomCheckToolCall } from "@dhelix-e2e/core";
import type { PlanOptions } from "@dhelix-e2e/core/run";
import type { Report, SessionReport } from "@dhelix-e2e/reports";
import type { Check, Suite, SuiteTurn } from "../suite-types.ts";

/** The fields of a suite that a session takes. */
export const SUITE_FIELDS = [
  "id",
  "description",
  "files",
  "fixture",
  "home",
  "env",
  "features",
  "provider",
  "requires",
  "components",
  "replay",
  "checks",
] as const;

/** The options of `run` that a session takes. */
export const RUN_FIELDS = [
  "agentPath",
  "agentEnv",
  "agentArgs",
  "baseUrl",
  "upstreamType",
  "apiKeyEnv",
  "apiKeyHeader",
  "strict",
  "strictOn",
  "liveOnDivergence",
  "prices",
  "sandbox",
  "network",
  "allowPorts",
  "image",
  "limits",
  "plugins",
  "label",
  "out",
] as const;

/** The answer to each request for permission, or a function of what the agent asks for. */
export type Permission = "allow" | "deny" | ((what: string) => boolean | Promise<boolean>);

/** Paths are relative to the current folder. */
export interface SessionOptions
  extends Partial<Pick<Suite, Exclude<(typeof SUITE_FIELDS)[number], "files">>>,
    Pick<PlanOptions, (typeof RUN_FIELDS)[number]> {
  /** The starting files, as in a suite or as bytes. */
  files?: Record<string, NonNullable<Suite["files"]>[string] | Uint8Array>;
  /** A built-in agent, or the path of an agent file. */
  agent?: string;
  /**
   * `record` is `live` if a `model` or a `baseUrl` is named, and else `scripted`. Default: with a cassette, `replay`, or
   * `record` when `DHELIX_E2E_RECORD=1`; else `scripted`.
   */
  mode?: "scripted" | "live" | "record" | "replay";
  /** The file that `replay` reads and `record` writes. The other modes write it only if it is missing. */
  cassette?: string | URL;
  /** Whether to write the `cassette`, whatever the mode. A script never replaces live replies. */
  record?: boolean;
  /** The live model. */
  model?: string;
  /** Starts the agent so that it asks before it acts. A turn may give another answer. */
  permission?: Permission;
  /** Calibrates a built-in agent first, which `ends` and `saysItFailed` need. */
  calibrate?: boolean;
  /** Aborting cancels the session. */
  signal?: AbortSignal;
  /** Hears what the command line would print as a warning. Default: a warning on the console. */
  onWarning?(message: string): void;
}

/** The fields of a suite's turn. `steps` are used only in scripted mode. */
export interface TurnOptions extends Omit<SuiteTurn, "prompt" | "permission"> {
  permission?: Permission;
}

export interface ToolCall extends CustomCheckToolCall {
  /** The arguments, parsed. Empty if they are no JSON object. */
  input: Record<string, unknown>;
}

export interface Turn {
  /** Counts from 0. */
  index: number;
  prompt: string;
  reply: string;
  toolCalls: ToolCall[];
  /** What the agent sent the model. */
  requests: CustomCheckRequest[];
  changes: { path: string; change: "created" | "modified" | "deleted" }[];
  /** What the rules found in those requests. */
  findings: NonNullable<SessionReport["findings"]>;
  /** What the agent asked permission for. */
  permissions: { what: string; allowed: boolean }[];
  interrupted: boolean;
  /** The text on the agent's terminal, if it has one. */
  screen?: string;
  /** The error that it ended in, where `ends` allows one. */
  reportedError?: string;
}

export interface SessionPlace {
  /** What `dhelix-e2e view` and `report` take. */
  readonly runId: string;
  /** The agent's folder on this machine. Only the agent should write there. */
  readonly workspace: string;
}

/** A failure rejects the call that meets it with a `SessionError`, once. */
export interface Session extends SessionPlace, AsyncDisposable {
  /** Resolves when the agent yields. Rejects if the turn or one of its `checks` fails. */
  send(prompt: string, options?: TurnOptions): Promise<Turn>;
  /** For a turn with `keys` or `use` in place of a prompt. */
  send(options: TurnOptions): Promise<Turn>;
  /** Interrupts the turn that is running, and resolves when it has ended. */
  interrupt(): Promise<void>;
  /** Grades the last turn and the workspace. Rejects with the evidence of each check that does not pass. */
  check(...checks: [Check, ...Check[]]): Promise<void>;
  /** The text, with no byte order mark and with every line ending as `\n`. Also works while a turn runs. */
  readFile(path: string): Promise<string>;
  /** The exact bytes, for a test of encodings or line endings. Also works while a turn runs. */
  readBytes(path: string): Promise<Uint8Array>;
  /** Also works while a turn runs. */
  exists(path: string): Promise<boolean>;
  /** Ends the agent, and cancels a turn that is running. Rejects with any failure that no call has reported. */
  close(): Promise<Report>;
}

/** A session has failed. The message holds the evidence. */
export class SessionError extends Error {
  override readonly name = "SessionError";
}
