/** What an earlier build left in a copy, and what a new one adds. No link is ever followed here. */
import { lstat, readdir } from "node:fs/promises";
import { join, posix } from "node:path";
import { removeTree } from "../../workspace/remove.ts";
import { globMatcher } from "../kit/globs.ts";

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

const isForeign = (path: string): boolean => /(^|\/)(node_modules|\.git)(\/|$)/.test(path);

async function walk(root: string, folder: string, everything: boolean): Promise<Entry[]> {
  const children = await readdir(join(root, folder), { withFileTypes: true }).catch(() => []);
  const found = children.map(async (child): Promise<Entry[]> => {
    const path = posix.join(folder, child.name);
    if (child.isDirectory()) {
      return everything || !isForeign(path) ? walk(root, path, everything) : [];
    }
    const stats = await lstat(join(root, path)).catch(() => undefined);
    if (!stats?.isFile() && !stats?.isSymbolicLink()) return [];
    return [{ path, bytes: stats.size, modifiedMs: stats.mtimeMs, isLink: stats.isSymbolicLink() }];
  });
  return (await Promise.all(found)).flat();
}

export function matching<T extends Entry>(entries: readonly T[], globs: readonly string[]): T[] {
  const matches = globMatcher(globs);
  return entries
    .filter(({ path }) => !isForeign(path) && matches(path))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

export async function findOutputs(root: string, globs: readonly string[]): Promise<Entry[]> {
  return matching(await walk(root, "", false), globs);
}

/** Deletes the build tools' own folders, all that matches `outputs`, and `paths`. Returns what is left. */
export async function clearLeftovers(
  root: string,
  outputs: readonly string[],
  paths: readonly string[] = [],
): Promise<Entry[]> {
  const entries = await walk(root, "", true);
  const folders = entries
    .filter(({ path }) => !isForeign(path))
    .flatMap(({ path }) =>
      TOOL_STATE.filter(([buildFile]) => buildFile.test(posix.basename(path))).flatMap(
        ([, names]) => names.map((name) => posix.join(posix.dirname(path), name)),
      ),
    );
  const named = entries.filter(({ path }) => paths.includes(path));
  const files = new Set([...matching(entries, outputs), ...named].map(({ path }) => path));
  for (const path of [...files, ...new Set(folders)]) await removeTree(join(root, path));
  return entries.filter(
    ({ path }) => !files.has(path) && !folders.some((folder) => path.startsWith(`${folder}/`)),
  );
}
