import { existsSync } from "node:fs";
import { InputError } from "@dhelix-e2e/base";
import { unknownName } from "@dhelix-e2e/base/input";
import type { AgentCatalog, AgentInstall, AgentSearch } from "@dhelix-e2e/core";
import { type Adapter, builtInLauncher } from "./adapters/adapter.ts";
import { dhelix, dhelixTui } from "./adapters/dhelix.ts";
import { dhelixLib, reference } from "./adapters/loops.ts";
import { programAdapter } from "./adapters/program.ts";
import { PROGRAMS } from "./adapters/programs.ts";
import { agentFileDriver } from "./agent-file/driver.ts";
import { AGENT_FILE_ADAPTER, loadAgentFile } from "./agent-file/load.ts";
import { prepareAgentFile } from "./agent-file/prepare.ts";
import { driverOf, type Launcher } from "./agent-file/traits.ts";
import { hashOfCommand } from "./launch/checkout.ts";
import { HARNESS_IDS, harnessFor, harnessIdsFor } from "./launch/harnesses.ts";

export const ADAPTERS: readonly Adapter[] = [
  dhelix,
  dhelixLib,
  dhelixTui,
  reference,
  ...PROGRAMS.map(programAdapter),
];

function adapterFor(id: string): Adapter {
  const adapter = ADAPTERS.find((candidate) => candidate.id === (harnessFor(id)?.agent ?? id));
  if (adapter) return adapter;
  const known = [...ADAPTERS.map((one) => one.id), ...HARNESS_IDS];
  throw unknownName("agent", id, [...known, "all", "or the path of an agent file"]);
}

async function locate(id: string, search: AgentSearch): Promise<AgentInstall | undefined> {
  const install = await adapterFor(id).locate(search);
  if (!install || !harnessFor(id)) return install;
  return { ...install, id, selector: ["--harness", id, ...install.selector.slice(2)] };
}

async function findAll(search: AgentSearch): Promise<{ found: AgentInstall[]; missing: string[] }> {
  const usable = async (adapter: Adapter): Promise<AgentInstall | undefined> => {
    // With several agents, a path can only mean dhelix, which need not be a checkout.
    if (adapter === dhelix) return adapter.locate(search);
    if (adapter === dhelixLib) return adapter.locate(search).catch(() => undefined);
    const install = await adapter.locate({ ...search, path: undefined });
    return install?.direct?.credentials.length === 0 ? undefined : install;
  };
  // The terminal interface is taken only by name.
  const adapters = ADAPTERS.filter((adapter) => adapter !== dhelixTui);
  const installs = await Promise.all(adapters.map(usable));
  return {
    found: installs.filter((install) => install !== undefined),
    missing: adapters.filter((_, at) => !installs[at]).map(({ id }) => id),
  };
}

/** Looks where the run found it, and then where this machine would. What the user chose stays as it was frozen. */
async function relocate(
  install: AgentInstall,
  search: AgentSearch,
): Promise<AgentInstall | undefined> {
  const { adapter, location, readable } = install;
  if (adapter === AGENT_FILE_ADAPTER) {
    if (!readable.every((path) => existsSync(path))) return undefined;
    const isSame = install.build === undefined || install.build === hashOfCommand(install);
    return isSame ? install : { ...install, version: "another build" };
  }
  const paths = [
    ...(location !== undefined && existsSync(location) ? [location] : []),
    search.path,
  ];
  const found: AgentInstall[] = [];
  for (const path of paths) {
    const here = await adapterFor(adapter)
      .locate({ ...search, path })
      .catch(() => undefined);
    if (!here) continue;
    const isSameBuild = here.build !== undefined && here.build === install.build;
    // Older runs know a lone executable by the first of its two hashes.
    const isSameStart = here.version.replace(/(\+file-\w+)\.\w+$/, "$1") === install.version;
    const version = isSameBuild || isSameStart ? install.version : here.version;
    const relocated = { ...install, version, command: here.command, readable: here.readable };
    if (version === install.version) return relocated;
    found.push(relocated);
  }
  return found[0];
}

export const isAgentFile = (selector: string): boolean => /[/\\]|\.(ya?ml|json)$/i.test(selector);

export const launcherFor = (install: AgentInstall): Launcher =>
  install.adapter === AGENT_FILE_ADAPTER
    ? agentFileDriver(install)
    : builtInLauncher(adapterFor(install.adapter), install);

export const agentCatalog: AgentCatalog = {
  async find(selector, search) {
    if (selector === "all") return findAll(search);
    if (isAgentFile(selector)) {
      return { found: [loadAgentFile(selector, search)], missing: [] };
    }
    const install = await locate(selector, search);
    if (install) return { found: [install], missing: [] };
    const { id, installHint } = adapterFor(selector);
    throw new InputError(`The ${id} agent was not found.`, installHint);
  },
  prepare: async (install) =>
    install.adapter === AGENT_FILE_ADAPTER ? prepareAgentFile(install) : undefined,
  relocate,
  harnessIds: harnessIdsFor,
  driverFor: (install) => driverOf(launcherFor(install), install),
};
