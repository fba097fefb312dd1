import { canonicalJson, remembered, sha256, unique } from "@dhelix-e2e/base";
import type { Script } from "@dhelix-e2e/fixtures";
import type { ProviderSettings } from "@dhelix-e2e/fixtures/gateway";
import type { NetworkMode } from "@dhelix-e2e/sandbox";
import type { FrozenFiles } from "@dhelix-e2e/sandbox/workspace";
import type { CheckResult, CheckSpec, Rank } from "./check-result.ts";
import type { Component, Recipes } from "./components.ts";
import type { FaultSpec } from "./faults.ts";
import { type AskedFeatures, type FeatureName, TOOL_NEEDS } from "./features.ts";
import type { HarborTask } from "./harbor-task.ts";
import type { Inputs } from "./inputs.ts";
import type { Limits } from "./limits.ts";
import type { Standing } from "./outcome.ts";
import type { ReplayRules } from "./replay-fields.ts";
import type { Means, UserTurn } from "./user-actions.ts";

/** Those that a suite file can have. */
export const FILE_KINDS = ["stack", "scenario", "probe", "task", "drill"] as const;
export const SUITE_KINDS = [...FILE_KINDS, "harbor"] as const;
export type SuiteKind = (typeof SUITE_KINDS)[number];

export const PHASES = ["init", "scaffold", "feature", "build", "test", "review"] as const;
export type Phase = (typeof PHASES)[number];

/** `either` lets the agent give up if it says so. The turn's checks are then left out. */
export const TURN_ENDS = ["normally", "in_error", "either"] as const;

export const NEEDS = [...TOOL_NEEDS, "history", "conversation", "instructions"] as const;

/** In the order in which an audit runs and shows them. */
export const DRILL_FAMILY_IDS = ["model", "service", "tools", "memory", "user", "cost"] as const;

/** What a report says of a drill. */
export interface DrillInfo {
  /** Absent for a user's own drill that names none. */
  family?: (typeof DRILL_FAMILY_IDS)[number];
  /** The hard spot that it puts the agent in. */
  description: string;
  /** What users would suffer from an agent that fails it. */
  harm: string;
  rank?: Rank;
  /** For a drill that holds several cases: their ids, in the order in which they are played. */
  cases?: string[];
  /** An audit runs a failed drill once more. `unsteady` has the ids of the problems that did not come again. */
  secondRun?: { verdict: Standing; unsteady: string[] };
}

export interface Turn extends UserTurn {
  name: string;
  phase?: Phase;
  prompt: string;
  /** The agent answers this by itself, as with a slash command, so no exchange is expected. */
  local?: boolean;
  /** The prompt is the agent's own for this feature. */
  use?: FeatureName;
  faults?: FaultSpec[];
  ends?: (typeof TURN_ENDS)[number];
  checks: CheckSpec[];
}

/** A user's plug-in, with all that it imports. */
export interface FrozenPlugin {
  path: string;
  /** One CommonJS script. */
  code: string;
  /** The files that it was made of, which the agent must not see. */
  sources: string[];
}

/** A loaded suite. It is JSON and self-contained: nothing in it needs the files that it came from. */
export interface Suite {
  id: string;
  kind: SuiteKind;
  description: string;
  /** What selects it on the command line: a built-in id or a path. */
  selector: string;
  /** The flags that select it, where `--suite` and the selector are not enough. */
  flags?: string[];
  /** A program passed it as an object, so no command selects it. */
  isInCode?: true;
  /** The turns that are still to come may need what only calibration finds. */
  wantsCalibration?: boolean;
  /** What its user may do, beyond what its turns show. */
  userWill?: Means[];
  /** The only agents that it is for. */
  agents?: string[];
  /** Someone else wrote its commands and files, as in a log. It runs only in a sandbox, by default with no network. */
  untrusted?: boolean;
  /** Why it is expected to fail, with every agent or with those that are named. */
  knownFailure?: string | { reason: string; agents: string[] };
  /** Files and folders that it was read from, which the agent must not see. */
  sources: string[];
  requires: string[];
  components?: Record<string, Component>;
  model?: string;
  /** Defaults to `isolated`, and for a drill to `none` where the machine can arrange that. */
  network?: NetworkMode;
  /** It gets the default network of a drill. */
  prefersNoNetwork?: true;
  /** Ports of the host's loopback that its sessions may reach. */
  allowPorts?: number[];
  /** The OCI image that its sessions and checks run in, as skopeo names it. */
  image?: string;
  /** How the harness fills each shared package cache. */
  warm?: Recipes;
  limits: Partial<Limits>;
  startingFiles: FrozenFiles;
  /** Starting files for the agent's HOME. */
  home?: FrozenFiles;
  /** Variables for the agent. */
  env?: Record<string, string>;
  features?: AskedFeatures;
  turns: Turn[];
  checks: CheckSpec[];
  script?: Script;
  /** With it, the script behaves as a model service does. */
  provider?: ProviderSettings;
  /** In scripted mode, it does not apply to an agent that lacks one of these: a tool of its own, or a history. */
  needs?: (typeof NEEDS)[number][];
  drill?: DrillInfo;
  /** Its writes and edits make the code that hidden tests take for right, turn by turn. */
  solution?: Script;
  inputs?: Inputs;
  /** The source of its custom checks by absolute path, and the folder that their `module` is relative to. */
  customChecks?: { folder: string; files: Record<string, string> };
  plugins?: FrozenPlugin[];
  replay?: ReplayRules;
  /** A suite of the kind `harbor` has its task, or else says why it cannot be run. */
  harbor?: HarborTask;
  unsupported?: string;
}

/** A probe or a task demands more than its checks: no request may need a retry, and the agent must exit normally. */
export const testsConformance = ({ kind }: Suite): boolean => kind === "probe" || kind === "task";

/** Why the suite is expected to fail with this agent, if it is. */
export function knownFailureOf(
  { knownFailure }: Suite,
  { id, adapter }: { id: string; adapter: string },
): string | undefined {
  if (typeof knownFailure !== "object") return knownFailure;
  const { reason, agents } = knownFailure;
  return agents.includes(id) || agents.includes(adapter) ? reason : undefined;
}

export function emptySuite(id: string, kind: SuiteKind): Suite {
  const nothing = { sources: [], requires: [], limits: {}, startingFiles: {} };
  return { id, kind, description: "", selector: id, ...nothing, turns: [], checks: [] };
}

interface Checked {
  turns: readonly (Pick<Turn, "checks"> & { name?: string })[];
  checks: CheckSpec[];
}

/** The checks of every turn, and then the final ones. */
export function checksOf({ turns, checks }: Checked): CheckSpec[] {
  return [...turns.flatMap((turn) => turn.checks), ...checks];
}

/** In the order in which they are played. A case that has turns of its own gives them its name. */
export function casesOf(suite: Checked): string[] | undefined {
  const firstTurn = (id: string): number => suite.turns.findIndex(({ name }) => name === id);
  const cases = unique(checksOf(suite).flatMap((check) => check.case ?? []));
  cases.sort((a, b) => firstTurn(a) - firstTurn(b));
  return cases.length > 0 ? cases : undefined;
}

/** Drops the seeded-fault checks that are marked `optIn`, unless `--mutation` asked for them. */
export function withOptIns(suite: Suite, { mutation }: { mutation?: boolean }): Suite {
  if (mutation) return suite;
  const isUsual = ({ optIn }: CheckSpec): boolean => optIn !== true;
  const turns = suite.turns.map((turn) => ({ ...turn, checks: turn.checks.filter(isUsual) }));
  return { ...suite, turns, checks: suite.checks.filter(isUsual) };
}

/** Equal for two suites that ask the same of an agent and grade it alike, wherever their files lie. */
export const suiteDigest = remembered((suite: Suite): string => {
  const { turns, checks, limits, startingFiles, home, env, features, solution, inputs } = suite;
  const asked = { turns, checks, limits, startingFiles, home, env, features, solution, inputs };
  return sha256(canonicalJson({ ...asked, harbor: suite.harbor?.digest })).slice(0, 16);
});

/** The result that stands for what was staged in a turn, and never came about. In a case, it concerns that alone. */
export function unstaged(
  { drill }: Suite,
  { name }: Turn,
  type: string,
  message: string,
): CheckResult {
  const result = { type, verdict: "unverified", message } as const;
  return drill?.cases?.includes(name)
    ? { ...result, case: name, hardSpot: true, notApplicable: true }
    : result;
}
