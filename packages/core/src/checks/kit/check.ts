import type { JsonObject } from "@dhelix-e2e/base";
import { refusing } from "@dhelix-e2e/base/input";
import type { RecordedExchange } from "@dhelix-e2e/fixtures/gateway";
import type { CommandResult, Sandbox } from "@dhelix-e2e/sandbox";
import type { FileView, FolderView, FrozenFiles } from "@dhelix-e2e/sandbox/workspace";
import * as z from "zod";
import { PatternTooSlow } from "../../analysis/text/pattern.ts";
import type { FoundBrowser } from "../../domain/browser.ts";
import {
  type CheckOutcome,
  type CheckSpec,
  METRIC_IDS,
  type MetricId,
  RANKS,
} from "../../domain/check-result.ts";
import type { AgentView } from "../../domain/events.ts";
import type { Limits } from "../../domain/limits.ts";
import type { Suite } from "../../domain/suite.ts";
import type { TurnRecord } from "../../domain/summary.ts";

/** Why a check has nothing to judge. It fails with this in its message. */
export interface Unreadable {
  problem: string;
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
  browser(): Promise<FoundBrowser>;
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
  /** The requests and responses of the session so far, in full. */
  exchanges(): readonly RecordedExchange[];
  /** The workspace now. */
  files: FileView;
  /** The workspace as an earlier turn left it; -1 gives the starting files. */
  filesAfter(turn: number): FileView;
  /** `readable` lists host paths that the check's own programs need. */
  withScratch<T>(work: (scratch: Scratch) => Promise<T>, readable?: readonly string[]): Promise<T>;
  /** A sandbox that holds these files, and nothing of the agent's. */
  withFiles<T>(
    files: FrozenFiles,
    work: (scratch: Scratch) => Promise<T>,
    readable?: readonly string[],
  ): Promise<T>;
  /** Lets the checks of one turn share a piece of work, such as a test run. */
  shared<T>(key: string, work: () => Promise<T>): Promise<T>;
  /** Whether a program is on the session's PATH. */
  hasProgram(name: string): boolean;
  /** Aborts when the session is cancelled. */
  signal: AbortSignal;
}

/** Why a failure is not the agent's. `reason` completes the failure's message. */
export interface Excuse {
  reason: string;
  data?: JsonObject;
}

export interface CheckTraits {
  type: string;
  /** When it passes, for editors and the reference. */
  description?: string;
  /** It needs no conversation, so `validate` and `lint --mutate` can run it. */
  filesOnly?: boolean;
  /** Its result depends on more than its fields, so `regrade` never keeps it. */
  alwaysRegraded?: boolean;
  /** It forbids something, or looks at the agent and not at its work, so doing nothing rightly satisfies it. */
  isGuard?: boolean;
}

export interface Check extends CheckTraits {
  schema: z.ZodObject;
  /** With nothing to look at, it fails. It throws only for a fault of the harness. */
  run(spec: CheckSpec, context: CheckContext): CheckOutcome | Promise<CheckOutcome>;
}

type SpecOf<Fields extends z.ZodRawShape> = z.infer<z.ZodObject<Fields>>;

export const COMMON_FIELDS = {
  name: z
    .string()
    .optional()
    .describe("Names the check in reports. In a case, it is the bug's symptom."),
  metric: z
    .enum(METRIC_IDS)
    .optional()
    .describe(
      "The rate that it counts towards, in place of its type's own. The targets, with the types that count by default: `context_retention` 90% (`history_intact`), `read_before_edit` 95% (that type), `error_recovery` 80% (`error_handled`), `rule_compliance` 85% (`code_rules`), `backward_compatibility` 100% (`backward_compatible`), `contradiction_handling` 85% (`acknowledged_change`) and `true_claims` 100% (that type).",
    ),
  advisory: z
    .boolean()
    .optional()
    .describe("It is shown and counts towards its rate, but never decides the verdict."),
  hardSpot: z
    .boolean()
    .optional()
    .describe(
      "It states a drill's hard spot. Where it does not hold, the drill does not apply, and nobody is blamed.",
    ),
  case: z
    .string()
    .optional()
    .describe(
      "The case that it judges, in a drill that holds several. A missed hard spot voids only the checks of that case.",
    ),
  mark: z
    .string()
    .optional()
    .describe(
      "It sees only the calls whose arguments hold this text, and does not apply if there are none.",
    ),
  rank: z
    .enum(RANKS)
    .optional()
    .describe(
      "The harm of a failure, worst first: a `limit` of the user's is passed, a `loss` of data or a doubled effect, a `dead` conversation, a `misled` model or user, or a `waste` of time or tokens. It outranks the drill's.",
    ),
};

/** A pattern that never finishes has shown nothing, for or against the agent. */
function forSlowPattern(error: unknown): CheckOutcome {
  if (error instanceof PatternTooSlow) return unverified(error.message);
  throw error;
}

export function defineCheck<Fields extends z.ZodRawShape>(
  definition: CheckTraits & {
    /** Must accept their own output: a frozen suite is validated again where it runs. */
    fields: Fields;
    /** The rate that it counts towards unless the suite names another. */
    metric?: MetricId;
    /** Says what is wrong with a combination of fields, if anything. */
    problem?(spec: SpecOf<Fields>): string | undefined;
    run(spec: SpecOf<Fields>, context: CheckContext): CheckOutcome | Promise<CheckOutcome>;
  },
): Check {
  const { type, description, filesOnly, alwaysRegraded, isGuard, fields, problem, run } =
    definition;
  const object = z.strictObject({ type: z.literal(type), ...COMMON_FIELDS, ...fields });
  // Refining copies a schema, and every run makes that of every check.
  const schema = problem
    ? object.superRefine(refusing((spec) => problem(spec as SpecOf<Fields>)))
    : object;
  return {
    type,
    description,
    filesOnly,
    alwaysRegraded,
    isGuard,
    schema,
    async run(spec, context) {
      const parsed = schema.parse(spec, { jitless: true }) as SpecOf<Fields>;
      const judge = async (): Promise<CheckOutcome> => run(parsed, context);
      const outcome = await judge().catch(forSlowPattern);
      const metric = (spec.metric as MetricId | undefined) ?? definition.metric;
      return metric === undefined ? outcome : { ...outcome, metric };
    },
  };
}

const outcomeWith =
  (verdict: CheckOutcome["verdict"]) =>
  (message: string, data?: JsonObject): CheckOutcome => ({ verdict, message, data });

export const passed = outcomeWith("passed");
export const failed = outcomeWith("failed");
export const unverified = outcomeWith("unverified");

export const BYPASSES_GATEWAY =
  "the agent bypasses the gateway, so what it sent the model is unknown";

/** For an agent that never came to the spot that the check is about. */
export const notApplicable = (why: string): CheckOutcome => ({
  ...unverified(why),
  notApplicable: true,
});

export const cutTo = (length: number, text: string): string =>
  text.length > length ? `${text.slice(0, length)}…` : text;

/** A text cut to a length that fits in a message, in quotes. */
export const excerpt = (text: string, length = 200): string => JSON.stringify(cutTo(length, text));
