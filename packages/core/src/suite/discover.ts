/** Finds the suites that a folder or a glob stands for. It loads none, so a broken one is found like any other. */

import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import {
  asObject,
  asObjects,
  InputError,
  isObject,
  type JsonObject,
  mapStrings,
  messageOf,
  orNothing,
} from "@dhelix-e2e/base";
import { decodeText, findYamlFile, parseDataFile, readPart } from "@dhelix-e2e/base/input";
import picomatch from "picomatch";
import { isTaskFile, taskFileOf } from "../harbor/load.ts";

const MAX_ENTRIES = 100_000;
const HEAD_BYTES = 64 * 1024;
const DATA_FILE = /\.(ya?ml|json[cl]?)$/i;
/** The fields by which a suite or a script names files and folders of its own. */
const PATH_FIELDS = new Set(["fixture", "home", "script", "solution", "from"]);

export const isGlob = (selector: string): boolean =>
  /[*?[{]/.test(selector) && !existsSync(selector);

export const isFolder = (path: string): boolean =>
  orNothing(() => statSync(path).isDirectory()) ?? false;

/** The file that makes a folder one suite. All else in that folder belongs to the suite. */
const suiteFileOf = (folder: string): string | undefined =>
  findYamlFile(folder, "suite") ?? taskFileOf(folder);

const isWithin = (path: string, folder: string): boolean =>
  `${resolve(path)}${sep}`.startsWith(`${folder}${sep}`);

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => !name.startsWith(".") && name !== "node_modules");
  } catch (error) {
    const problem = `${folder} cannot be searched for suites: ${messageOf(error)}`;
    throw new InputError(problem, "Check its permissions.");
  }
}

/** The paths below `root` to that depth, in order. Nothing below a path that `isLeaf` takes is listed. */
function pathsBelow(root: string, depth: number, isLeaf: (path: string) => boolean): string[] {
  const paths: string[] = [];
  const visit = (folder: string, above: readonly number[]): void => {
    const { ino } = statSync(folder);
    // A link may lead back up.
    if (above.length >= depth || above.includes(ino)) return;
    for (const name of namesIn(folder).sort()) {
      const path = join(folder, name);
      if (paths.push(path) > MAX_ENTRIES) {
        const problem = `${root} has over ${MAX_ENTRIES} files, too many to search for suites.`;
        throw new InputError(problem, "Name a folder inside it.");
      }
      if (isFolder(path) && !isLeaf(path)) visit(path, [...above, ino]);
    }
  };
  visit(root, []);
  return paths;
}

function matchesOf(glob: string): string[] {
  // The folder of a plan, which is put before its globs, may have brackets in its name.
  let root = glob;
  while (!existsSync(root)) root = dirname(root);
  if (!isFolder(root)) return [];
  const pattern = relative(root, glob);
  const depth = pattern.includes("**") ? Number.POSITIVE_INFINITY : pattern.split(sep).length;
  const isMatch = picomatch(pattern);
  const matches = (path: string): boolean => isMatch(relative(root, path));
  return pathsBelow(root, depth, matches).filter(matches);
}

/** The data files that a path holds or is, with a suite's folder taken as its suite file. */
function dataFilesAt(path: string): string[] {
  if (!isFolder(path)) return DATA_FILE.test(path) || isTaskFile(path) ? [path] : [];
  const own = suiteFileOf(path);
  if (own) return [own];
  const isOneSuite = (folder: string): boolean => suiteFileOf(folder) !== undefined;
  const below = pathsBelow(path, Number.POSITIVE_INFINITY, isOneSuite);
  return below.filter((one) => !isFolder(one) || isOneSuite(one)).flatMap(dataFilesAt);
}

/** An agent file has an id and a command, a script has turns of steps, and a plan has neither an id nor turns. */
function hasSuiteFields(data: JsonObject): boolean {
  if ("id" in data) return !("command" in data);
  const turns = asObjects(data.turns);
  const isScript = turns.length > 0 && turns.every((turn) => "steps" in turn && !turn.prompt);
  return ("turns" in data && !isScript) || "checks" in data || "prompt" in data;
}

/** Only a file that is plainly something else is no suite, so that a broken suite is loaded and refused. */
function mayBeSuite(file: string, data: unknown): boolean {
  if (suiteFileOf(dirname(file)) === file) return true;
  if (isObject(data) && "id" in data && "turns" in data) return true;
  if (/\.json[cl]?$/i.test(file)) {
    // Cassettes, reports and event logs are JSON too, and may be too large to parse as input.
    const head = orNothing(() => decodeText(readPart(file, 0, HEAD_BYTES)));
    if (head?.trim() && /"runId":|^\{"v":|"dhelix-e2e cassette"/.test(head)) return false;
    if (head?.trim() && !/\b(turns|prompt)\b/.test(head)) return false;
  }
  if (Array.isArray(data)) return asObjects(data).some((turn) => "prompt" in turn);
  return !isObject(data) || hasSuiteFields(data);
}

function pathsNamedIn(file: string, data: unknown): string[] {
  const named: string[] = [];
  mapStrings(asObject(data), (text, field) => {
    if (PATH_FIELDS.has(field)) named.push(resolve(dirname(file), text));
    return text;
  });
  // A suite whose starting files are its own folder must not hide itself or its neighbours.
  return named.filter((path) => !isWithin(file, path));
}

/** The suite files in a folder at any depth, or at what a glob matches. Throws InputError if there are none. */
export function suiteFilesAt(selector: string): string[] {
  const own = suiteFileOf(selector);
  if (own) return [own];
  const places = isGlob(selector) ? matchesOf(selector) : [selector];
  const files = places.flatMap(dataFilesAt).map((file) => {
    const data = /\.(jsonl|toml)$/i.test(file)
      ? undefined
      : orNothing(() => parseDataFile(file).data);
    return { file, data };
  });
  const parts = files.flatMap(({ file, data }) => pathsNamedIn(file, data));
  const suites = files.filter(
    ({ file, data }) => mayBeSuite(file, data) && !parts.some((part) => isWithin(file, part)),
  );
  if (suites.length > 0) return suites.map(({ file }) => file);
  throw new InputError(
    `${selector} ${isGlob(selector) ? "matches" : "holds"} no suite.`,
    'A suite is a folder with a suite.yaml or a task.toml, or a YAML or JSON file with "id" and "turns". `dhelix-e2e init FOLDER` writes one.',
  );
}
