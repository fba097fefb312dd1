import { ADAPTERS } from "@dhelix-e2e/agents";
import { cassetteFolders, listCassettes } from "@dhelix-e2e/core/run";
import { builtInSuites } from "@dhelix-e2e/core/suite";
import { builtInPlugins } from "@dhelix-e2e/daemon/plugins";
import { formatTable, printJson } from "../output/print.ts";

export async function list(options: { json?: boolean; cassettes?: string }): Promise<void> {
  const search = { env: process.env, cwd: process.cwd() };
  const suites = builtInSuites(builtInPlugins).map(({ id, kind, turns, description }) => ({
    id,
    kind,
    turns: turns.length,
    description,
  }));
  const agents = await Promise.all(
    ADAPTERS.map(async ({ id, locate }) => {
      const install = await locate(search).catch(() => undefined);
      return { id, installed: install !== undefined, version: install?.version ?? null };
    }),
  );
  const cassettes = cassetteFolders(options.cassettes, search.cwd).flatMap(listCassettes);
  if (options.json) return printJson({ suites, agents, cassettes });
  const tables = [
    [
      ["SUITE", "KIND", "TURNS", "ABOUT"],
      ...suites.map((suite) => [suite.id, suite.kind, suite.turns, suite.description]),
    ],
    [["AGENT", "VERSION"], ...agents.map((agent) => [agent.id, agent.version ?? "not installed"])],
    [
      ["CASSETTE OF", "AGENT", "MODEL", "FILE"],
      ...cassettes.map((file) => [file.suite, file.agent, file.model, file.path]),
    ],
  ];
  process.stdout.write(tables.map(formatTable).join("\n"));
}
