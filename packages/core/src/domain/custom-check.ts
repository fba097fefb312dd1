/** The contract of a check that a user writes. The package exports these types. */

import type { FileChange } from "@dhelix-e2e/sandbox/workspace";
import type { ToolAction } from "../analysis/shell/tool-action.ts";

export interface CustomCheckToolCall {
  name: string;
  /** As the model wrote them, usually JSON. */
  arguments: string;
  actions: ToolAction[];
  /** Absent when the model was never sent one. */
  result?: { failed: boolean; text: string };
}

/** One step of the conversation that a request holds. */
export type CustomCheckItem =
  | { kind: "system" | "user" | "assistant" | "reasoning"; text: string }
  | { kind: "tool_call"; id: string; name: string; arguments: string }
  | { kind: "tool_result"; id: string; text: string; failed?: boolean }
  | { kind: "attachment"; digest: string };

/** What the agent sent the model, in the same form for every protocol. */
export interface CustomCheckRequest {
  /** Whether it stands beside the conversation, as one for a title or a summary does. */
  side: boolean;
  model: string;
  /** Options such as `temperature`, under their names on the wire. */
  settings: Record<string, unknown>;
  tools: { name: string; description: string; parameters?: Record<string, unknown> }[];
  items: CustomCheckItem[];
}

export interface CustomCheckTurn {
  index: number;
  name: string;
  prompt: string;
  reply: string;
  /** The error that it ended in, where the suite allows one. */
  reportedError?: string;
  toolCalls: CustomCheckToolCall[];
  /** Present when the check has `requests: true`. */
  requests?: CustomCheckRequest[];
  changes: Pick<FileChange, "path" | "change">[];
}

export interface CustomCheckInput<Options = unknown> {
  /** The check's `options` in the suite. */
  options: Options;
  /** The turn that it follows, or null after the last. */
  turn: number | null;
  turns: CustomCheckTurn[];
}

export interface CustomCheckAnswer {
  passed: boolean;
  message?: string;
}

/** The default export of a custom check's module. It runs in a copy of the workspace. */
export type CustomCheck<Options = unknown> = (
  input: CustomCheckInput<Options>,
) => CustomCheckAnswer | Promise<CustomCheckAnswer>;
