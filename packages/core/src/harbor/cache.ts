/** What this machine keeps for each content of a task: its build context, and the proofs of its grader. */
import { mkdirSync, readdirSync, statSync, utimesSync } from "node:fs";
import { mkdtemp, rename } from "node:fs/promises";
import { join } from "node:path";
import { orNothing } from "@dhelix-e2e/base";
import { removeTree } from "@dhelix-e2e/sandbox/workspace";
import type { HarborTask } from "../domain/harbor-task.ts";
import { cacheHome } from "../toolchains/caches.ts";

/** Longer than a build or a proof, which may be under way for another state folder. */
const GRACE_MS = 24 * 60 * 60_000;

const tasksFolder = (): string => join(cacheHome(process.env), "tasks");

/** Makes the task's folder, and marks it as used. */
export function openTaskCache({ digest }: HarborTask): string {
  const folder = join(tasksFolder(), digest.slice(0, 32));
  const now = new Date();
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  utimesSync(folder, now, now);
  return folder;
}

/** A run holds its own copy of each task, so whatever is removed here can be made again. */
export async function removeUnusedTasks(olderThanMs: number): Promise<void> {
  const root = tasksFolder();
  for (const name of orNothing(() => readdirSync(root)) ?? []) {
    const usedAt = orNothing(() => statSync(join(root, name)).mtimeMs) ?? Date.now();
    if (Date.now() - usedAt < Math.max(GRACE_MS, olderThanMs)) continue;
    // A session must never find half a build context.
    const aside = await mkdtemp(join(root, "removing-"));
    await rename(join(root, name), join(aside, name));
    await removeTree(aside);
  }
}
