import type { Script } from "@dhelix-e2e/fixtures/actions";
import type { NetworkMode } from "../sandbox/sandbox.ts";
import type { FrozenFiles } from "../workspace/frozen-files.ts";
import type { CheckSpec } from "./check-result.ts";
import type { Component } from "./components.ts";
import type { Limits } from "./limits.ts";
import type { Recipes } from "./recipe.ts";
import type { FaultSpec, ReplayRules } from "./replay-fields.ts";
import type { UserTurn } from "./user-actions.ts";

export const SUITE_KINDS = ["stack", "scenario", "probe", "task"] as const;
export type SuiteKind = (typeof SUITE_KINDS)[number];

export const PHASES = ["init", "scaffold", "feature", "build", "test", "review"] as const;
export type Phase = (typeof PHASES)[number];

export interface Turn extends UserTurn {
  name: string;
  phase?: Phase;
  prompt: string;
  /** The agent answers this by itself, as with a slash command, so no exchange is expected. */
  local?: boolean;
  faults?: FaultSpec[];
  checks: CheckSpec[];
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
  /** The only agents that it is for. */
  agents?: string[];
  /** Files and folders that it was read from, which the agent must not see. */
  sources: string[];
  requires: string[];
  components?: Record<string, Component>;
  model?: string;
  /** Defaults to `isolated` for a stack and `host` otherwise. */
  network?: NetworkMode;
  /** How the harness fills each shared package cache. */
  warm?: Recipes;
  limits: Partial<Limits>;
  startingFiles: FrozenFiles;
  turns: Turn[];
  checks: CheckSpec[];
  script?: Script;
  /** The source of its custom checks by absolute path, and the folder that their `module` is relative to. */
  customChecks?: { folder: string; files: Record<string, string> };
  replay?: ReplayRules;
}
