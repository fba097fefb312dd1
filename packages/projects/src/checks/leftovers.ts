/** What an earlier build left in a copy, and what a new one adds. No link is ever followed here. */
import { posix } from "node:path";
import { pace } from "@dhelix-e2e/base";
import { globMatcher } from "@dhelix-e2e/core/checks";
import { replacePath, statsOf, walk } from "@dhelix-e2e/sandbox/workspace";

export interface Entry {
  path: string;
  bytes: number;
  modifiedMs: number;
  isLink: boolean;
}

/** By the build file beside them: folders from which a tool would take old classes, results or coverage data. */
const TOOL_STATE: readonly [buildFile: RegExp, folders: string[]][] = [
  [/^pom\.xml$/, ["target"]],
  [/^(build|settings)\.gradle(\.kts)?$/, ["build", ".gradle"]],
  [/^pubspec\.yaml$/, ["build"]],
  [/^package\.json$/, [".nyc_output"]],
];

function toolStateBeside(path: string): string[] {
  const names = TOOL_STATE.find(([buildFile]) => buildFile.test(posix.basename(path)))?.[1] ?? [];
  return names.map((name) => posix.join(posix.dirname(path), name));
}

const isForeign = (path: string): boolean => /(^|\/)(node_modules|\.git)(\/|$)/.test(path);

async function entriesBelow(root: string, everything: boolean): Promise<Entry[]> {
  const entries: Entry[] = [];
  const skips = (name: string): boolean => !everything && isForeign(name);
  for (const { kind, path, at } of walk(Buffer.from(root), { skips })) {
    await pace();
    const stats = kind === "file" || kind === "link" ? statsOf(at) : undefined;
    if (!stats) continue;
    entries.push({ path, bytes: stats.size, modifiedMs: stats.mtimeMs, isLink: kind === "link" });
  }
  return entries;
}

export function matching<T extends Entry>(entries: readonly T[], globs: readonly string[]): T[] {
  const matches = globMatcher(globs);
  return entries
    .filter(({ path }) => !isForeign(path) && matches(path))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

export async function findOutputs(root: string, globs: readonly string[]): Promise<Entry[]> {
  return matching(await entriesBelow(root, false), globs);
}

/** Deletes the build tools' own folders, all that matches `outputs`, and `paths`. Returns what is left. */
export async function clearLeftovers(
  root: string,
  outputs: readonly string[] = [],
  paths: readonly string[] = [],
): Promise<Entry[]> {
  const entries = await entriesBelow(root, true);
  const folders = entries.flatMap(({ path }) => (isForeign(path) ? [] : toolStateBeside(path)));
  const named = entries.filter(({ path }) => paths.includes(path));
  const files = new Set([...matching(entries, outputs), ...named].map(({ path }) => path));
  for (const path of [...files, ...new Set(folders)]) await replacePath(root, path);
  return entries.filter(
    ({ path }) => !files.has(path) && !folders.some((folder) => path.startsWith(`${folder}/`)),
  );
}
