import { InputError } from "@dhelix-e2e/base";
import {
  type AgentCatalog,
  type AgentInstall,
  type AgentSearch,
  DEFAULT_AGENT,
  isDefaultAgent,
} from "../../domain/agent.ts";
import { withOptIns } from "../../domain/opt-in.ts";
import type { Suite } from "../../domain/suite.ts";
import type { Plugins } from "../../plugins/plugins.ts";
import { findSuites } from "../../suite/catalog.ts";
import type { RunRequest } from "../options/request.ts";
import { requireCredentialsUsed } from "./direct.ts";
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

export function selectSuites(request: RunRequest, plugins: Plugins): Suite[] {
  const { stacks = [], scenarios = [], suites = [], drills = [], mutation } = request;
  const found = [
    ...stacks.flatMap((id) => findSuites(id, plugins, "stack")),
    ...scenarios.flatMap((id) => findSuites(id, plugins, "scenario")),
    ...suites.flatMap((selector) => findSuites(selector, plugins)),
    ...drills.flatMap((id) => findSuites(id, plugins, "drill")),
    ...probesAndTasks(request, plugins),
  ].map((suite) => withOptIns(suite, { mutation }));
  if (found.length > 0) return distinct("suites", found, (suite) => suite.selector);
  throw new InputError(
    "Nothing is selected.",
    "Name a suite with --stack, --scenario, --probe, --drill, --task or --suite; `dhelix-e2e list` shows them.",
  );
}

export async function selectAgents(
  request: RunRequest,
  catalog: AgentCatalog,
  search: AgentSearch,
): Promise<{ found: AgentInstall[]; missing: string[] }> {
  const named = [
    ...(request.agents ?? []),
    ...(request.harnesses ?? []).flatMap((selector) => catalog.harnessIds(selector)),
  ];
  const selectors = named.length > 0 ? named : [DEFAULT_AGENT];
  // Beside other agents, --agent-path means the default one.
  const takesPath = (selector: string): boolean =>
    meansDefault(selector) || !selectors.some(meansDefault);
  const results = await Promise.all(
    selectors.map((selector) =>
      catalog.find(selector, {
        ...search,
        credentials: request.agentEnv,
        path: takesPath(selector) ? search.path : undefined,
      }),
    ),
  );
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
