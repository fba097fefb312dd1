import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { agentCatalog } from "@dhelix-e2e/agents";
import { type CalibrationHooks, calibrateRun, tryRun } from "@dhelix-e2e/audit";
import {
  type AgentCatalog,
  type FrozenPlugin,
  freezePlugin,
  type Plugins,
  type RunState,
  refreshed,
  type SessionPlan,
  type Suite,
} from "@dhelix-e2e/core";
import {
  type PlannedRun,
  planRun,
  type RunHooks,
  type RunRequest,
  withFiles,
} from "@dhelix-e2e/core/run";
import { builtInPlugins as plugins } from "@dhelix-e2e/daemon/plugins";
import { type BuildHooks, built } from "./build.ts";

export interface PlanHooks extends CalibrationHooks, BuildHooks {
  /** Already loaded, in place of those that the request selects. */
  suites?: Suite[];
  /** For a caller that has already looked for the agents. */
  catalog?: AgentCatalog;
}

/** The step that all ways of running share: from a request to a validated, frozen run. Throws InputError. */
export async function planRequest(asked: RunRequest, hooks: PlanHooks = {}): Promise<PlannedRun> {
  const { warn, suites, signal, lend, onCalibrate = () => signal } = hooks;
  const request = await built(asked, hooks);
  const here = { env: process.env, cwd: process.cwd() };
  const run = await planRun(request, {
    ...here,
    catalog: hooks.catalog ?? agentCatalog,
    plugins,
    suites,
    warn,
    buildVersions: async (filled, refs) =>
      (await import("./versions.ts")).buildVersions(filled, refs, hooks),
  });
  const { missingAgents } = run.manifest;
  if (missingAgents.length > 0) warn?.(`Not installed, and left out: ${missingAgents.join(", ")}`);
  if (!request.dryRun) await calibrateRun(run, { warn, onCalibrate, lend });
  return run;
}

/** Runs some of a planned run's sessions, and stores nothing. */
export function trySessions(
  run: PlannedRun,
  sessions: SessionPlan[],
  { signal, warn }: Omit<RunHooks, "onEvent">,
): Promise<RunState> {
  return tryRun({ ...run, manifest: { ...run.manifest, sessions } }, { signal, warn, plugins });
}

/** For a command that makes no run: the built-in plug-ins, those that it names, and those of a stored run. Throws InputError. */
export function pluginsFor(request: RunRequest, stored: readonly FrozenPlugin[] = []): Plugins {
  const named = (withFiles(request).plugins ?? []).map((path) => resolve(path));
  const isOnlyStored = (path: string): boolean =>
    !existsSync(path) && stored.some((one) => one.path === path);
  return plugins
    .with(named.filter((path) => !isOnlyStored(path)).map(freezePlugin))
    .with(stored.map(refreshed));
}
