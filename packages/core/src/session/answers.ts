/**
 * Finds what holds answers in the folders that an agent can read: histories, suites and earlier evidence. They are
 * known by their content, since a run is told only of its own. `.env` files are found on the way.
 */
import { type Dirent, existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { orNothing, pace, shipped } from "@dhelix-e2e/base";
import { readDataFile, readPart } from "@dhelix-e2e/base/input";
import { isHostFolderShown } from "@dhelix-e2e/sandbox";
import { isWithin, repositoryAround } from "@dhelix-e2e/sandbox/workspace";
import * as z from "zod";
import type { SessionSpec } from "../domain/manifest.ts";
import type { Suite } from "../domain/suite.ts";

/** A run's sessions share a search, and a long run still notices new evidence. */
const KEPT_MS = 30_000;
const HEAD_BYTES = 64 * 1024;

const HISTORY = /^\.(git|hg|jj|svn)$/;
const BARE_REPOSITORY = ["HEAD", "objects", "refs"];
/** A folder with one of these holds other people's packages, or a compiler's output. */
const FOREIGN_MARKS = ["site-packages", "conda-meta", "CACHEDIR.TAG"];
const ENV_FILE = /^\.env(\..+)?$|\.env$/;
const DATA_FILE = /\.(ya?ml|json[cl]?|html|md|xml)$/i;

/** How the files begin that this package writes. `beside` are those that it writes next to one, `.` being all. */
const EVIDENCE = [
  { start: /^\{\s*"format":\s*"dhelix-e2e / },
  { start: /^\{[^\n]*"type":"session_start"/, name: "events.jsonl", beside: ["."] },
  { start: /"suites":\{/, name: "inputs.json", needs: "run.json", beside: ["."] },
  {
    start: /^\{\s*"formatVersion":\s*\d+,\s*"runId":/,
    name: "report.json",
    beside: ["sessions", "audit.md", "annotations.txt"],
  },
  { start: /^\{\s*"formatVersion":\s*\d+,\s*"runId":/ },
  { start: /^[[{\s]*"schema_version":\s*"ATIF-/ },
  { start: /^<!doctype html>.*<title>dhelix-e2e<\/title>/s },
  { start: /^<\?xml[^>]*>\s*<testsuites name="dhelix-e2e / },
  { start: /^# dhelix-e2e( compare)?: / },
];

/** A suite or a script, even one with a mistake in it. */
const withTurns = z.object({
  turns: z
    .array(z.record(z.string(), z.unknown()))
    .refine((turns) => turns.some(({ prompt, steps }) => prompt ?? steps)),
});

/** What cannot be read or loaded here tells the agent nothing either, or is none of ours. */
const headOf = (path: string): string =>
  orNothing(() => readPart(path, 0, HEAD_BYTES).toString()) ?? "";

/** A custom check or a plug-in may import the agent's own code, which must stay. */
function filesOf(suite: Suite, root: string): string[] {
  const { sources, customChecks, plugins = [], turns, checks } = suite;
  const folder = dirname(sources[0] ?? "");
  const code = [
    ...Object.keys(customChecks?.files ?? {}),
    ...plugins.flatMap((one) => one.sources),
  ];
  const specs = [...turns.flatMap((turn) => turn.checks), ...checks];
  const named = [
    ...specs.map(({ module }) => resolve(folder, String(module))),
    ...plugins.map(({ path }) => path),
  ];
  const isSuitesOwn = (path: string): boolean => folder !== root && isWithin(folder, path);
  return sources.filter(
    (path) => !code.includes(path) || named.includes(path) || isSuitesOwn(path),
  );
}

async function answersInFile(path: string, root: string): Promise<string[]> {
  const text = headOf(path);
  const beside = (name: string): string => join(dirname(path), name);
  const evidence = EVIDENCE.find(
    ({ start, name = basename(path), needs = name }) =>
      name === basename(path) && start.test(text) && existsSync(beside(needs)),
  );
  if (evidence) return [path, ...(evidence.beside ?? []).map(beside)];

  const isTurnFile = path.endsWith(".jsonl") && text.includes('"prompt"');
  const hasTurns =
    /\.(ya?ml|jsonc?)$/i.test(path) &&
    /\bturns["']?\s*:/.test(text) &&
    orNothing(() => readDataFile(path, withTurns)) !== undefined;
  if (!isTurnFile && !hasTurns) return [];
  const { loadPath } = await import("../suite/catalog.ts");
  // Nobody asked for this suite, so its plug-ins must not run.
  const suite = orNothing(() => loadPath(path, undefined));
  return [...(hasTurns ? [path] : []), ...(suite ? filesOf(suite, root) : [])];
}

async function answersInEntry(entry: Dirent, folder: string, root: string): Promise<string[]> {
  const path = join(folder, entry.name);
  if (HISTORY.test(entry.name)) return [path];
  if (entry.isDirectory()) return answersInFolder(path, root);
  if (ENV_FILE.test(entry.name)) return [path];
  return entry.isFile() && DATA_FILE.test(entry.name) ? answersInFile(path, root) : [];
}

async function answersInFolder(folder: string, root: string): Promise<string[]> {
  if (basename(folder) === "node_modules") {
    return ["suites", "recordings"].map((name) => join(folder, "dhelix-e2e", name));
  }
  const entries = orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  const has = (name: string): boolean => entries.some((entry) => entry.name === name);
  if (BARE_REPOSITORY.every(has)) return [folder];
  if (FOREIGN_MARKS.some(has)) return [];
  const found = new Set<string>();
  for (const entry of entries) {
    for (const path of await answersInEntry(entry, folder, root)) found.add(path);
    await pace();
  }
  // One mount covers what would take thousands.
  const isAllAnswers =
    folder !== root &&
    entries.length > 0 &&
    entries.every(({ name }) => found.has(join(folder, name)));
  return isAllAnswers
    ? [folder, ...[...found].filter((path) => !isWithin(folder, path))]
    : [...found];
}

/** Where the history of `folder` lies: above it, or, for a worktree or a submodule, somewhere else. Seatbelt shows both. */
function historyAround(folder: string): string[] {
  const repository = repositoryAround(folder);
  if (repository === undefined) return [];
  const git = join(repository, ".git");
  const [, pointer] = /^gitdir: (.+)/.exec(headOf(git)) ?? [];
  if (pointer === undefined) return [git];
  const own = resolve(repository, pointer);
  const shared = headOf(join(own, "commondir")).trim();
  return [git, resolve(own, shared)];
}

async function search({ agent, settings }: SessionSpec): Promise<string[]> {
  // The user's project is also in sight where it lies below a system or toolchain folder, such as /usr/src/app.
  const projects = settings.hidden
    .filter((path) => !isWithin(shipped(), path))
    .flatMap((path) => repositoryAround(path) ?? [])
    .filter((project) => isHostFolderShown(project, settings.environment));
  const found: string[] = [];
  for (const root of new Set([...agent.readable, ...projects])) {
    if (isWithin(shipped("dist"), root)) continue;
    found.push(...(await answersInFolder(root, root)));
    // An installed agent may lie in the repository of a toolchain that needs it, such as Homebrew's.
    if (!root.includes("node_modules")) found.push(...historyAround(root));
  }
  return [...new Set(found)].filter((path) => existsSync(path));
}

const searches = new Map<string, Promise<string[]>>();

/** The paths to hide from a session, beyond those that its run names. */
export function answersAround(spec: SessionSpec): Promise<string[]> {
  const key = JSON.stringify([spec.runId, spec.agent.readable]);
  const known = searches.get(key);
  if (known) return known;
  const found = search(spec);
  searches.set(key, found);
  setTimeout(() => searches.delete(key), KEPT_MS).unref();
  return found;
}
