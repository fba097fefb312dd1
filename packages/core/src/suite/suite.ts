import type { Script } from "@dhelix-e2e/fixtures/actions";
import type { CheckSpec } from "../checks/check.ts";
import type { NetworkMode } from "../sandbox/sandbox.ts";
import type { Component } from "../stack/components.ts";
import type { Phase } from "../stack/rules.ts";
import type { Recipes } from "../toolchains/recipe.ts";
import type { Limits } from "./limits.ts";
import type { FaultSpec, ReplayRules } from "./replay-fields.ts";

export const SUITE_KINDS = ["stack", "scenario", "probe", "task"] as const;
export type SuiteKind = (typeof SUITE_KINDS)[number];

/** Files by relative path, as plain data that can travel through a queue. */
export type FrozenFiles = Record<string, { base64: string; executable: boolean }>;

export interface Turn {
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
