import type { JsonObject } from "@dhelix-e2e/fixtures/json";
import * as z from "zod";
import { METRIC_IDS, type MetricId } from "../quality/metric-ids.ts";
import type { CommandResult } from "../sandbox/command.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { AgentView } from "../session/events.ts";
import type { TurnRecord } from "../session/summary.ts";
import type { Limits } from "../suite/limits.ts";
import type { Suite } from "../suite/suite.ts";
import type { FileView, FolderView } from "../workspace/files.ts";

/** A check as a suite states it, validated when the suite was loaded. */
export interface CheckSpec extends JsonObject {
  type: string;
  name?: string;
}

export interface CheckOutcome {
  /** `unverified` only when something that the check needs is missing from the machine. */
  verdict: "passed" | "failed" | "unverified";
  /** What was expected and what was found. */
  message: string;
  data?: JsonObject;
  /** The rate that it counts towards: as `data.held` of `data.of` when it gives those, else as one case. */
  metric?: MetricId;
}

export interface CheckResult extends CheckOutcome {
  type: string;
  name?: string;
}

/** A throwaway copy of the workspace, in a sandbox with a HOME of its own. */
export interface Scratch {
  sandbox: Sandbox;
  files: FolderView;
  /** Runs a shell line from the suite. `cwd` is relative to the copy. */
  shell(
    line: string,
    options?: { cwd?: string; timeoutMs?: number; env?: Record<string, string> },
  ): Promise<CommandResult>;
}

export interface CheckContext {
  suite: Suite;
  limits: Limits;
  /** The agent's own, such as `DHELIX.md`. */
  instructionFile: string;
  /** Absent when no agent ran. */
  agent?: AgentView;
  /** The turn that the check follows; undefined for a check after the last turn. */
  turn: number | undefined;
  /** Every turn so far. */
  turns: readonly TurnRecord[];
  /** The turns that the check speaks of: its own, or all of them after the last. */
  scope: readonly TurnRecord[];
  /** The workspace now. */
  files: FileView;
  /** The workspace as an earlier turn left it; -1 gives the starting files. */
  filesAfter(turn: number): FileView;
  /** `readable` lists host paths that the check's own programs need. */
  withScratch<T>(work: (scratch: Scratch) => Promise<T>, readable?: readonly string[]): Promise<T>;
  /** Lets the checks of one turn share a piece of work, such as a test run. */
  shared<T>(key: string, work: () => Promise<T>): Promise<T>;
  /** Whether a program is on the session's PATH. */
  hasProgram(name: string): boolean;
}

export interface Check {
  type: string;
  schema: z.ZodObject;
  /** With nothing to look at, it fails. It throws only for a fault of the harness. */
  run(spec: CheckSpec, context: CheckContext): CheckOutcome | Promise<CheckOutcome>;
}

type SpecOf<Fields extends z.ZodRawShape> = z.infer<z.ZodObject<Fields>>;

export function defineCheck<Fields extends z.ZodRawShape>(definition: {
  type: string;
  /** Must accept their own output: a frozen suite is validated again where it runs. */
  fields: Fields;
  /** The rate that it counts towards unless the suite names another. */
  metric?: MetricId;
  /** Says what is wrong with a combination of fields, if anything. */
  problem?(spec: SpecOf<Fields>): string | undefined;
  run(spec: SpecOf<Fields>, context: CheckContext): CheckOutcome | Promise<CheckOutcome>;
}): Check {
  const { type, fields, problem, run } = definition;
  const schema = z
    .strictObject({
      type: z.literal(type),
      name: z.string().optional(),
      metric: z.enum(METRIC_IDS).optional(),
      ...fields,
    })
    .superRefine((spec, issues) => {
      const message = problem?.(spec as SpecOf<Fields>);
      if (message !== undefined) issues.addIssue({ code: "custom", message });
    });
  return {
    type,
    schema,
    async run(spec, context) {
      const outcome = await run(schema.parse(spec) as SpecOf<Fields>, context);
      const metric = (spec.metric as MetricId | undefined) ?? definition.metric;
      return metric === undefined ? outcome : { ...outcome, metric };
    },
  };
}

export const passed = (message: string, data?: JsonObject): CheckOutcome => ({ verdict: "passed", message, data });
export const failed = (message: string, data?: JsonObject): CheckOutcome => ({ verdict: "failed", message, data });
export const unverified = (message: string, data?: JsonObject): CheckOutcome => ({
  verdict: "unverified",
  message,
  data,
});

/** A text cut to a length that fits in a message, in quotes. */
export function excerpt(text: string, length = 200): string {
  return JSON.stringify(text.length > length ? `${text.slice(0, length)}…` : text);
}
