import { existsSync, readdirSync } from "node:fs";
import { InputError, shipped } from "@dhelix-e2e/base";
import { findYamlFile, unknownName } from "@dhelix-e2e/base/input";
import { DRILL_FAMILY_IDS } from "../domain/drill.ts";
import type { Suite, SuiteKind } from "../domain/suite.ts";
import { withCustomChecks } from "../plugins/freeze.ts";
import type { Plugins } from "../plugins/plugins.ts";
import { CORE_ONLY } from "../plugins/plugins.ts";
import { loadSuiteFile } from "./load.ts";
import { loadTurnFile } from "./turn-file.ts";

const EXTENSION = ".yaml";

export function drillIds(): string[] {
  const names = readdirSync(shipped("suites", "drills")).filter((name) => name.endsWith(EXTENSION));
  return names.map((name) => name.slice(0, -EXTENSION.length)).sort();
}

function loadDrill(id: string): Suite {
  const suite = loadSuiteFile(shipped("suites", "drills", id + EXTENSION), CORE_ONLY);
  return { ...suite, selector: id, sources: [shipped("suites")] };
}

/** By family, and then by id. */
function builtInDrills(): Suite[] {
  const drills = drillIds().map(loadDrill);
  return DRILL_FAMILY_IDS.flatMap((family) =>
    drills.filter(({ drill }) => drill?.family === family),
  );
}

/** Resolves a drill's id, a family or `all`. Throws InputError. */
function findDrills(selector: string): Suite[] {
  if (selector === "all") return builtInDrills();
  if (drillIds().includes(selector)) return [loadDrill(selector)];
  if (DRILL_FAMILY_IDS.some((family) => family === selector)) {
    return builtInDrills().filter(({ drill }) => drill?.family === selector);
  }
  throw unknownName("drill", selector, ["all", ...DRILL_FAMILY_IDS, ...drillIds()]);
}

/** `all` leaves these out, so that it goes on selecting what users' cassettes cover. */
const NAMED_ONLY = new Set([
  "init-command",
  "legacy-change",
  "long-haul",
  "mcp-round-trip",
  "slash-commands",
]);

const builtInFile = (id: string): string => shipped("suites", id, "suite.yaml");

function builtInIds(): string[] {
  return readdirSync(shipped("suites"))
    .filter((id) => existsSync(builtInFile(id)))
    .sort();
}

function loadBuiltIn(id: string, plugins: Plugins): Suite {
  return { ...loadSuiteFile(builtInFile(id), plugins), selector: id, sources: [shipped("suites")] };
}

export const isSuitePath = (selector: string): boolean =>
  /[/\\]|\.(ya?ml|json[cl]?)$/i.test(selector);

/** A folder stands for the suite.yaml in it. Without `plugins`, none of its code runs. */
export function loadPath(given: string, plugins: Plugins | undefined): Suite {
  const path = findYamlFile(given, "suite") ?? given;
  const load = /\.jsonl$/i.test(path) ? loadTurnFile : loadSuiteFile;
  return withCustomChecks(load(path, plugins), path);
}

export function builtInSuites(plugins: Plugins): Suite[] {
  return builtInIds().map((id) => loadBuiltIn(id, plugins));
}

/** Resolves a built-in id, `all`, or, when no kind is demanded, the path of a suite file. `all` has drills only if they are demanded. */
export function findSuites(selector: string, plugins: Plugins, kind?: SuiteKind): Suite[] {
  if (kind === "drill") return findDrills(selector);
  const ofKind = (suite: Suite): boolean => kind === undefined || suite.kind === kind;
  if (selector === "all") {
    const ids = builtInIds().filter((id) => !NAMED_ONLY.has(id));
    return ids.map((id) => loadBuiltIn(id, plugins)).filter(ofKind);
  }
  const isOwn =
    isSuitePath(selector) ||
    (!builtInIds().includes(selector) && findYamlFile(selector, "suite") !== undefined);
  if (kind === undefined && isOwn) return [loadPath(selector, plugins)];
  if (kind === undefined && drillIds().includes(selector)) return findDrills(selector);
  const found = builtInIds().includes(selector)
    ? [loadBuiltIn(selector, plugins)].filter(ofKind)
    : [];
  if (found.length > 0) return found;
  const valid = [
    ...builtInSuites(plugins)
      .filter(ofKind)
      .map((suite) => suite.id),
    "all",
  ];
  if (!isOwn && !builtInIds().includes(selector)) {
    throw unknownName(kind ?? "suite", selector, valid);
  }
  throw new InputError(
    `"${selector}" is not a built-in ${kind}.`,
    `Select it with --suite, or choose from: ${valid.join(", ")}.`,
  );
}
