import { resolve } from "node:path";
import { InputError } from "@dhelix-e2e/base";
import {
  type AgentCatalog,
  type AgentInstall,
  DEFAULT_AGENT,
  isDefaultAgent,
} from "../../domain/agent.ts";
import { type Suite, suiteDigest, withOptIns } from "../../domain/suite.ts";
import type { Plugins } from "../../plugins/plugins.ts";
import { findSuites, isSuitePath } from "../../suite/catalog.ts";
import { loadSuiteObject } from "../../suite/from-code.ts";
import type { RunRequest, Shell } from "../options/request.ts";
import { probesAndTasks } from "./tasks.ts";

/**
 * One part of a run's sessions, such as `2/4`. They are dealt out in turn and keep their numbers, so the parts of
 * one selection hold each session once. Throws InputError.
 */
export function shardOf<T>(sessions: T[], shard: string | undefined): T[] {
  if (shard === undefined) return sessions;
  const [, part = 0, parts = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(shard)?.map(Number) ?? [];
  if (part < 1 || part > parts) {
    throw new InputError(
      `--shard ${shard} names no part of the run.`,
      "Give the part, counted from 1, and the number of parts, such as --shard 2/4.",
    );
  }
  if (part > sessions.length) {
    throw new InputError(
      `Shard ${shard} is empty, and a run of nothing cannot pass.`,
      `Split this selection into at most ${sessions.length}.`,
    );
  }
  return sessions.filter((_, at) => at % parts === part - 1);
}

const meansDefault = (selector: string): boolean => selector === "all" || isDefaultAgent(selector);

/** Drops repeats, and refuses two different things that would share one name in reports and cassettes. */
function distinct<T extends { id: string }>(
  what: string,
  all: readonly T[],
  origin: (one: T) => string,
): T[] {
  const byId = new Map<string, T>();
  for (const one of all) {
    const other = byId.get(one.id);
    if (other && origin(other) !== origin(one)) {
      throw new InputError(
        `Two ${what} have the id "${one.id}": ${origin(other)} and ${origin(one)}.`,
        "Give one another id.",
      );
    }
    byId.set(one.id, one);
  }
  return [...byId.values()];
}

/** A folder and a glob may spell the path of one file in two ways. */
function originOf(suite: Suite): string {
  if (suite.isInCode) return `an object (${suiteDigest(suite)})`;
  return isSuitePath(suite.selector) ? resolve(suite.selector) : suite.selector;
}

export function selectSuites(request: RunRequest, plugins: Plugins): Suite[] {
  const { stacks = [], scenarios = [], suites = [], drills = [], mutation } = request;
  const found = [
    ...stacks.flatMap((id) => findSuites(id, plugins, "stack")),
    ...scenarios.flatMap((id) => findSuites(id, plugins, "scenario")),
    ...suites.flatMap((selector) => findSuites(selector, plugins)),
    ...(request.suiteObjects ?? []).map((written) => loadSuiteObject(written, plugins, "suite")),
    ...drills.flatMap((id) => findSuites(id, plugins, "drill")),
    ...probesAndTasks(request, plugins),
  ].map((suite) => withOptIns(suite, { mutation }));
  if (found.length > 0) return distinct("suites", found, originOf);
  throw new InputError(
    "Nothing is selected.",
    "Name a suite with --stack, --scenario, --probe, --drill, --task or --suite; `dhelix-e2e list` shows them.",
  );
}

/** Never echoes what it refuses, which may be the secret itself. */
function requireCredentialsUsed(names: readonly string[], agents: readonly AgentInstall[]): void {
  const used = agents.flatMap(({ direct }) => direct?.credentials ?? []);
  if (names.every((name) => used.includes(name))) return;
  const logins = agents.flatMap(({ direct }) => direct?.login ?? []);
  throw new InputError(
    "--agent-env names something that no selected agent takes.",
    `Give the name of a variable, not its value${logins.length > 0 ? `, such as ${logins.join(" or ")}` : ". Only an agent that talks to its vendor's service takes one"}.`,
  );
}

export async function selectAgents(
  request: RunRequest,
  catalog: AgentCatalog,
  { env, cwd }: Shell,
): Promise<{ found: AgentInstall[]; missing: string[] }> {
  const named = [
    ...(request.agents ?? []),
    ...(request.harnesses ?? []).flatMap((selector) => catalog.harnessIds(selector)),
  ];
  const selectors = named.length > 0 ? named : [DEFAULT_AGENT];
  // Beside other agents, --agent-path means the default one.
  const takesPath = (selector: string): boolean =>
    meansDefault(selector) || !selectors.some(meansDefault);
  const searches = selectors.map((selector) => {
    const path = takesPath(selector) ? request.agentPath : undefined;
    return catalog.find(selector, { env, cwd, path, credentials: request.agentEnv });
  });
  const results = await Promise.all(searches);
  const found = results.flatMap((result) => result.found);
  requireCredentialsUsed(request.agentEnv ?? [], found);
  return {
    found: distinct("agents", found, (agent) => agent.selector.join(" ")),
    missing: results.flatMap((result) => result.missing),
  };
}

/** Ignoring the flag would let another agent's pass be read as that of the one at the path. */
export function requirePathUsed(path: string | undefined, agents: readonly AgentInstall[]): void {
  if (path === undefined || agents.some(({ selector }) => selector.includes("--agent-path"))) {
    return;
  }
  throw new InputError(
    `--agent-path does not apply to ${agents.map(({ id }) => id).join(" or ")}.`,
    `Name the agent at that path, such as --agent ${DEFAULT_AGENT}, or leave the path out.`,
  );
}

export function suitsAgent({ agents }: Suite, { id, adapter }: AgentInstall): boolean {
  return agents === undefined || agents.includes(id) || agents.includes(adapter);
}

/** A suite that was asked for by name must not be left out in silence. */
export function requireAgentsFor(
  suites: readonly Suite[],
  agents: readonly AgentInstall[],
  request: RunRequest,
): void {
  const named = [...(request.suites ?? []), ...(request.probes ?? [])];
  const orphan = suites.find(
    (suite) => named.includes(suite.selector) && !agents.some((agent) => suitsAgent(suite, agent)),
  );
  if (orphan?.agents) {
    throw new InputError(
      `${orphan.id} is only for ${orphan.agents.join(", ")}.`,
      `Add --agent ${orphan.agents[0]}.`,
    );
  }
}
