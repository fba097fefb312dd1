/** The contract of a check that a user writes. The package exports these types. */
import type { ToolAction } from "../analysis/shell/tool-action.ts";
import type { FileChange } from "../workspace/snapshots.ts";

export interface CustomCheckToolCall {
  name: string;
  /** As the model wrote them, usually JSON. */
  arguments: string;
  actions: ToolAction[];
  /** Absent when the model was never sent one. */
  result?: { failed: boolean; text: string };
}

export interface CustomCheckTurn {
  index: number;
  name: string;
  prompt: string;
  reply: string;
  toolCalls: CustomCheckToolCall[];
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
