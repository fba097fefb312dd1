import { ADAPTERS } from "@dhelix-e2e/agents";
import { listLaws } from "@dhelix-e2e/audit/search";
import { cassetteFolders, listCassettes } from "@dhelix-e2e/core/run";
import { builtInSuites, findSuites } from "@dhelix-e2e/core/suite";
import { builtInPlugins } from "@dhelix-e2e/daemon/plugins";
import { pluginsHere } from "../flags/project.ts";
import { printDocument } from "../output/document.ts";
import { formatTable, printJson } from "../output/print.ts";
import { lawDocument, suiteDocument, suiteOutline } from "../output/suite.ts";

interface ListOptions {
  json?: boolean;
  cassettes?: string;
}

async function listAll(options: ListOptions): Promise<void> {
  const search = { env: process.env, cwd: process.cwd() };
  const suites = builtInSuites(builtInPlugins).map(({ id, kind, turns, description }) => ({
    id,
    kind,
    turns: turns.length,
    description,
  }));
  const drills = findSuites("all", builtInPlugins, "drill").map(({ id, drill, description }) => ({
    id,
    family: drill?.family ?? "",
    description,
  }));
  const laws = listLaws();
  const agents = await Promise.all(
    ADAPTERS.map(async ({ id, locate }) => {
      const install = await locate(search).catch(() => undefined);
      return { id, installed: install !== undefined, version: install?.version ?? null };
    }),
  );
  const cassettes = cassetteFolders(options.cassettes, search.cwd).flatMap(listCassettes);
  if (options.json) return printJson({ suites, drills, laws, agents, cassettes });
  const tables = [
    [
      ["SUITE", "KIND", "TURNS", "ABOUT"],
      ...suites.map((suite) => [suite.id, suite.kind, suite.turns, suite.description]),
    ],
    [["DRILL", "FAMILY", "ABOUT"], ...drills.map((one) => [one.id, one.family, one.description])],
    [["LAW", "ABOUT"], ...laws.map((law) => [law.id, law.description])],
    [["AGENT", "VERSION"], ...agents.map((agent) => [agent.id, agent.version ?? "not installed"])],
    [
      ["CASSETTE OF", "AGENT", "MODEL", "FILE"],
      ...cassettes.map((file) => [file.suite, file.agent, file.model, file.path]),
    ],
  ];
  process.stdout.write(tables.map(formatTable).join("\n"));
}

export async function list(name: string | undefined, options: ListOptions): Promise<void> {
  if (name === undefined) return listAll(options);
  const law = listLaws().find(({ id }) => id === name);
  if (law) return options.json ? printJson({ laws: [law] }) : printDocument(lawDocument(law));
  const suites = findSuites(name, pluginsHere(undefined)).map(suiteOutline);
  if (options.json) return printJson({ suites });
  for (const suite of suites) await printDocument(suiteDocument(suite));
}
