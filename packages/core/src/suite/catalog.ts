import { existsSync, readdirSync } from "node:fs";
import { dirname } from "node:path";
import { InputError, shipped } from "@dhelix-e2e/base";
import { findYamlFile, unknownName } from "@dhelix-e2e/base/input";
import { DRILL_FAMILY_IDS, type Suite, type SuiteKind } from "../domain/suite.ts";
import { isTaskFile, loadHarborTask, loadOrLeaveOut, taskFileOf } from "../harbor/load.ts";
import { withCustomChecks } from "../plugins/freeze.ts";
import { CORE_ONLY, type Plugins } from "../plugins/plugins.ts";
import { isFolder, isGlob, suiteFilesAt } from "./discover.ts";
import { loadSuiteFile } from "./load.ts";
import { loadTurnFile } from "./turn-file.ts";

const EXTENSION = ".yaml";

export function drillIds(): string[] {
  const names = readdirSync(shipped("suites", "drills")).filter((name) => name.endsWith(EXTENSION));
  return names.map((name) => name.slice(0, -EXTENSION.length)).sort();
}

function loadShipped(id: string, file: string, plugins: Plugins): Suite {
  return { ...loadSuiteFile(file, plugins), selector: id, sources: [shipped("suites")] };
}

const loadDrill = (id: string): Suite =>
  loadShipped(id, shipped("suites", "drills", id + EXTENSION), CORE_ONLY);

/** Resolves a drill's id, a family or `all`. They come by family, and then by id. Throws InputError. */
function findDrills(selector: string): Suite[] {
  const ids = drillIds();
  if (ids.includes(selector)) return [loadDrill(selector)];
  const families = DRILL_FAMILY_IDS.filter((family) => selector === family || selector === "all");
  if (families.length === 0)
    throw unknownName("drill", selector, ["all", ...DRILL_FAMILY_IDS, ...ids]);
  const drills = ids.map(loadDrill);
  return families.flatMap((family) => drills.filter(({ drill }) => drill?.family === family));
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

export const isShippedId = (name: string): boolean =>
  ["all", ...builtInIds(), ...drillIds()].includes(name);

export const isSuitePath = (selector: string): boolean =>
  /[/\\]|\.(ya?ml|toml|json[cl]?)$/i.test(selector);

/** A folder stands for the suite.yaml in it. Without `plugins`, none of its code runs. */
export function loadPath(given: string, plugins: Plugins | undefined): Suite {
  const path = findYamlFile(given, "suite") ?? taskFileOf(given) ?? given;
  if (isTaskFile(path)) return loadHarborTask(dirname(path));
  const load = /\.jsonl$/i.test(path) ? loadTurnFile : loadSuiteFile;
  return withCustomChecks(load(path, plugins), path);
}

function loadOwn(selector: string, plugins: Plugins): Suite[] {
  const isMany = isGlob(selector) || isFolder(selector);
  const paths = isMany ? suiteFilesAt(selector) : [selector];
  return paths.map((path) =>
    paths.length > 1 && isTaskFile(path) ? loadOrLeaveOut(dirname(path)) : loadPath(path, plugins),
  );
}

export function builtInSuites(plugins: Plugins, ids: string[] = builtInIds()): Suite[] {
  return ids.map((id) => loadShipped(id, builtInFile(id), plugins));
}

/** Resolves a built-in id, `all`, or, when no kind is demanded, a suite file, a folder or a glob. `all` has drills only if they are demanded. */
export function findSuites(selector: string, plugins: Plugins, kind?: SuiteKind): Suite[] {
  if (kind === "drill") return findDrills(selector);
  const ids = builtInIds();
  const load = (some: string[]): Suite[] =>
    builtInSuites(plugins, some).filter((suite) => kind === undefined || suite.kind === kind);
  if (selector === "all") return load(ids.filter((id) => !NAMED_ONLY.has(id)));
  const isBuiltIn = ids.includes(selector);
  const isDrill = drillIds().includes(selector);
  // A folder that happens to have the name of a shipped suite must not take its place.
  const isOwnFolder = isDrill ? findYamlFile(selector, "suite") !== undefined : isFolder(selector);
  const isOwn = isSuitePath(selector) || isGlob(selector) || (!isBuiltIn && isOwnFolder);
  if (kind === undefined && isOwn) return loadOwn(selector, plugins);
  if (kind === undefined && isDrill) return [loadDrill(selector)];
  const found = isBuiltIn ? load([selector]) : [];
  if (found.length > 0) return found;
  const valid = [...load(ids).map((suite) => suite.id), "all"];
  if (!isOwn && !isBuiltIn) {
    throw unknownName(kind ?? "suite", selector, kind ? valid : [...valid, ...drillIds()]);
  }
  throw new InputError(
    `"${selector}" is not a built-in ${kind}.`,
    `Select it with --suite, or choose from: ${valid.join(", ")}.`,
  );
}
