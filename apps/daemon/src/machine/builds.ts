/** Where versions of an agent are built. A build stays for as long as a run or a process needs it. */
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { identify, livingProcessIn, releaseLock, takeLock } from "@dhelix-e2e/base";
import type { RunStore } from "@dhelix-e2e/core/run";
import { removeTree } from "@dhelix-e2e/sandbox/workspace";
import { namesIn } from "./folders.ts";

const POLL_MS = 200;
const USER_FILE = /^user\.\d+$/;

const buildsFolder = (home: string): string => join(home, "builds");

/**
 * Resolves to the folder of the build `key`. Unless there is one, `fill` makes it in place, since what a build writes
 * may hold its own path.
 */
export async function buildOnce(
  home: string,
  key: string,
  fill: (folder: string) => Promise<void>,
  signal?: AbortSignal,
): Promise<string> {
  const root = join(buildsFolder(home), key);
  const folder = join(root, "checkout");
  const done = join(root, "built");
  while (!takeLock(root)) await delay(POLL_MS, undefined, { signal });
  try {
    // Its run is stored only later.
    writeFileSync(join(root, `user.${process.pid}`), JSON.stringify(identify(process.pid)));
    if (existsSync(done) && existsSync(folder)) return folder;
    rmSync(done, { force: true });
    await removeTree(folder);
    mkdirSync(folder);
    await fill(folder);
    writeFileSync(done, "");
    return folder;
  } finally {
    releaseLock(root);
  }
}

const isInUse = (root: string): boolean =>
  namesIn(root).some((name) => USER_FILE.test(name) && livingProcessIn(join(root, name)));

function keysOfRuns(store: RunStore): Set<string> {
  const versions = store.ids().flatMap((id) => store.manifest(id).versions ?? []);
  return new Set(versions.map(({ folder }) => basename(dirname(folder))));
}

export async function removeUnusedBuilds(store: RunStore): Promise<void> {
  const builds = buildsFolder(store.home);
  // Processes are asked first: one that ends after this has stored its run before the runs are read.
  const idle = namesIn(builds).filter((key) => !isInUse(join(builds, key)));
  const needed = idle.length > 0 ? keysOfRuns(store) : undefined;
  for (const key of idle.filter((one) => !needed?.has(one))) {
    const root = join(builds, key);
    if (!takeLock(root)) continue;
    if (isInUse(root)) {
      releaseLock(root);
      continue;
    }
    const doomed = join(builds, `removed.${process.pid}.${Date.now()}`);
    renameSync(root, doomed);
    await removeTree(doomed);
  }
}
