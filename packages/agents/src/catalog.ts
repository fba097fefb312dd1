import type { AgentCatalog, AgentInstall, AgentSearch } from "@dhelix-e2e/core/agent/adapter";
import { unknownName } from "@dhelix-e2e/core/input/suggest";
import { InputError } from "@dhelix-e2e/fixtures/errors";
import type { Adapter } from "./adapter.ts";
import { AGENT_FILE_ADAPTER, agentFileDriver, loadAgentFile, prepareAgentFile } from "./adapters/agent-file.ts";
import { dhelix } from "./adapters/dhelix.ts";
import { reference } from "./adapters/reference.ts";

export const ADAPTERS: readonly Adapter[] = [dhelix, reference];

function adapterFor(id: string): Adapter {
  const adapter = ADAPTERS.find((candidate) => candidate.id === id);
  if (adapter) return adapter;
  throw unknownName("agent", id, [...ADAPTERS.map((known) => known.id), "all", "or the path of an agent file"]);
}

async function findAll(search: AgentSearch): Promise<{ found: AgentInstall[]; missing: string[] }> {
  // With several agents, a path can only mean the default one.
  const installs = await Promise.all(
    ADAPTERS.map((adapter) => adapter.locate(adapter === dhelix ? search : { ...search, path: undefined })),
  );
  return {
    found: installs.filter((install) => install !== undefined),
    missing: ADAPTERS.filter((_, at) => !installs[at]).map(({ id }) => id),
  };
}

export const agentCatalog: AgentCatalog = {
  async find(selector, search) {
    if (selector === "all") return findAll(search);
    if (/[/\\]|\.(ya?ml|json)$/i.test(selector)) return { found: [loadAgentFile(selector, search)], missing: [] };
    const adapter = adapterFor(selector);
    const install = await adapter.locate(search);
    if (!install) throw new InputError(`The ${adapter.id} agent was not found.`, adapter.installHint);
    return { found: [install], missing: [] };
  },
  async prepare(install) {
    if (install.adapter === AGENT_FILE_ADAPTER) await prepareAgentFile(install);
  },
  driverFor: (install) =>
    install.adapter === AGENT_FILE_ADAPTER ? agentFileDriver(install) : adapterFor(install.adapter).driver(install),
};
