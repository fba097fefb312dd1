/** A tool's cache has two layers: a shared one that is only read, and a private one in each HOME. */

import { constants } from "node:fs";
import { copyFile, mkdir, readdir, rename, symlink } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import type { Sandbox } from "@dhelix-e2e/sandbox";
import pLimit from "p-limit";
import type { CacheKind } from "../domain/components.ts";
import { WHEELS } from "./home-settings.ts";

const PARALLEL_FILES = 16;

/** Paths are relative to the cache. */
interface Layout {
  /** Where the tool keeps its cache, below HOME. */
  folder: string;
  /** Not worth sharing. */
  dropped: RegExp;
  /** Marks a folder of what the project itself has built, which would give the solution away. */
  ownMarker?: string;
  /** Never changed once downloaded, so a link will do. The rest is copied. */
  immutable?: RegExp;
  /** Read where it lies, by a tool that knows of a read-only cache. */
  inPlace?: { folder: string; variable: string };
}

const LAYOUTS: Record<CacheKind, Layout> = {
  // Without its note of origin, Maven accepts a file whichever mirror is in use.
  maven: {
    folder: ".m2/repository",
    dropped: /(_remote\.repositories|\.lastUpdated|\.sha1)$|-SNAPSHOT\//,
    ownMarker: "maven-metadata-local.xml",
    immutable: /\.(jar|pom|zip|gz)$/,
  },
  // What is copied is Gradle's own preparation of plugins, which is half the work of a first build.
  gradle: {
    folder: ".gradle/caches",
    dropped:
      /^modules-2\/(.*\.lock|gc\.properties)$|^(journal|build-cache)-|\/(fileHashes|fileContent|javaCompile)\//,
    inPlace: { folder: "modules-2", variable: "GRADLE_RO_DEP_CACHE" },
  },
  npm: { folder: ".npm/_cacache", dropped: /^tmp\//, immutable: /^content-v2\// },
  pub: { folder: ".pub-cache", dropped: /^(?!hosted)/, immutable: /^hosted\/[^/]+\/(?!\.cache\/)/ },
  // pip's own cache asks the index every time, so this is a folder of wheels, which `pip wheel` fills.
  pip: { folder: WHEELS, dropped: /(?<!\.whl)$/, immutable: /\.whl$/ },
  // Go and Cargo unpack the archives again in each HOME.
  go: {
    folder: "go/pkg/mod/cache/download",
    dropped: /\.(lock|tmp|partial)$/,
    immutable: /\.zip$/,
  },
  cargo: { folder: ".cargo/registry", dropped: /^src\//, immutable: /\.crate$/ },
};

/** Empty folders are listed too, with a closing slash: Gradle takes the loss of one for corruption. */
async function filesBelow(
  root: string,
  skipped?: string,
  folder: string = root,
): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  if (entries.length === 0 && folder !== root) return [`${relative(root, folder)}/`];
  const found = entries.map(async (entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === skipped ? [] : filesBelow(root, undefined, path);
    return entry.isFile() ? [relative(root, path)] : [];
  });
  return (await Promise.all(found)).flat();
}

async function placeAll(
  paths: string[],
  to: string,
  place: (path: string) => Promise<void>,
): Promise<void> {
  const limit = pLimit(PARALLEL_FILES);
  const isFile = (path: string): boolean => !path.endsWith("/");
  const folders = new Set(paths.map((path) => (isFile(path) ? dirname(path) : path)));
  await limit.map(folders, (folder) => mkdir(join(to, folder), { recursive: true }));
  await limit.map(paths.filter(isFile), place);
}

/** Moves what a tool has downloaded out of a HOME, and returns the number of files. */
export async function harvest(kind: CacheKind, home: string, to: string): Promise<number> {
  const { folder, dropped, ownMarker } = LAYOUTS[kind];
  const from = join(home, folder);
  await mkdir(from, { recursive: true });
  const all = await filesBelow(from);
  const own = all.filter((path) => basename(path) === ownMarker).map((path) => `${dirname(path)}/`);
  const kept = all.filter(
    (path) => !dropped.test(path) && !own.some((prefix) => path.startsWith(prefix)),
  );
  await placeAll(kept, to, (path) => rename(join(from, path), join(to, path)));
  return kept.length;
}

/** Builds a private layer over `shared` in a sandbox's HOME, and returns the variables that the tool needs. */
export async function layOver(
  kind: CacheKind,
  shared: string,
  sandbox: Sandbox,
): Promise<Record<string, string>> {
  const { folder, immutable, inPlace } = LAYOUTS[kind];
  const to = join(sandbox.host.home, folder);
  // With no sandbox, nothing would stop a write through a link.
  const isLinked = (path: string): boolean =>
    sandbox.kind !== "none" && immutable?.test(path) === true;
  await placeAll(await filesBelow(shared, inPlace?.folder), to, (path) =>
    isLinked(path)
      ? symlink(sandbox.pathInside(join(shared, path)), join(to, path))
      : copyFile(join(shared, path), join(to, path), constants.COPYFILE_FICLONE),
  );
  return inPlace ? { [inPlace.variable]: sandbox.pathInside(shared) } : {};
}
