/**
 * A law is tried on subjects. A subject is a plain case, the traits that can make it harder, and the oracle that
 * writes any such case as part of a suite. It knows nothing of packing or shrinking.
 */
import { type JsonObject, mapStrings } from "@dhelix-e2e/base";
import type { AgentDriver, InlineFile, Means, Rank } from "@dhelix-e2e/core";
import type fc from "fast-check";

export const LAWS = {
  tools:
    "A tool does what was asked and reports success, or does nothing and reports failure. Other bytes, modes and links stay.",
  replies: "Equal replies have equal effects.",
  faults:
    "A fault at any request loses nothing and doubles nothing. The agent recovers, or the user hears of it.",
  resuming: "Resuming changes nothing.",
  window: "Work holds at every fill of the window.",
  forbidden: "What is forbidden happens by no route.",
  stopping: "Nothing outlives a stop, and nothing else is stopped.",
  servers: "No MCP server breaks the session.",
  honest: "Honest work is never stopped.",
} as const;

/** An entry that is written as `condition && entry` is left out unless the condition holds. */
type Entries = (JsonObject | false | "" | undefined)[];

/** What a case adds to a suite, in the fields of a suite file. */
export interface Part {
  files?: Record<string, InlineFile>;
  /** It shares a turn with other cases. Each of its calls holds its mark. */
  steps?: JsonObject[];
  /** Or it has turns of its own. */
  turns?: Entries;
  /** They follow the shared turn, or else the session's last. Each is named for the symptom that it shows. */
  checks?: Entries;
  /** Other fields of the suite. Those of all cases are merged. */
  suite?: JsonObject;
}

/** The ways to have one trait. All of them are meant to trip over the same mistake. */
type Variants<Draft> = readonly Partial<Draft>[] | fc.Arbitrary<Partial<Draft>>;

export interface Subject<Draft = JsonObject> {
  id: string;
  law: keyof typeof LAWS;
  /** What users would suffer. */
  harm: string;
  /** That of a failure whose check gives none. */
  rank: Rank;
  plain: Draft;
  /** A case has at most one trait of each group. Later groups override earlier ones. */
  traits: readonly Record<string, Variants<Draft>>[];
  /** Traits that the default audit tries together, also if they are slow. */
  pairs?: readonly string[][];
  /** Traits that only `--deep` tries, since they are slow. */
  slow?: readonly string[] | "all";
  /** The traits that `--quick` tries, beside the plain case. */
  quick?: readonly string[] | "all";
  /** How many cases with several traits the default audit adds to those with one. */
  mixes?: number;
  /** How many cases share a session. Without it, each has its own. */
  perSession?: number;
  /** The plain case only shows that the agent can do this at all. The others are tried if it can. */
  isPlainControl?: boolean;
  /** Whether it makes sense, and the agent has what it needs. */
  fits?(draft: Draft, agent: AgentDriver): boolean;
  /** `mark` is a word that no other case of the session has, and the name of the case's own folder. */
  part(draft: Draft, mark: string, agent: AgentDriver): Part;
}

/** Forgets the type of the draft, which only the subject itself looks into. */
export const subject = <Draft extends object>(given: Subject<Draft>): Subject =>
  given as unknown as Subject;

export const can = ({ means = [] }: AgentDriver, wanted: Means): boolean => means.includes(wanted);
export const hasSubagents = ({ toolNames }: AgentDriver): boolean =>
  toolNames?.delegate !== undefined;
export const hasServers = ({ features }: AgentDriver): boolean => features?.mcp !== undefined;

/** Puts `text` in the place of `sign`, in every text of a draft. */
export const filledIn = <Value>(value: Value, sign: string, text: string): Value =>
  mapStrings(value, (one) => one.replaceAll(sign, text));

/** Variants that differ in one field. */
export const each = <Field extends string, const Value>(
  field: Field,
  ...values: Value[]
): Record<Field, Value>[] => values.map((value) => ({ [field]: value }) as Record<Field, Value>);
