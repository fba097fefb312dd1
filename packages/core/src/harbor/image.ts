/** The image of a frozen task, on the machine that runs it. */
import { chmodSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  type BuiltImage,
  builtImage,
  pinTaskImage,
  type TaskImage,
} from "@dhelix-e2e/sandbox/container";
import { type FrozenFiles, layDown } from "@dhelix-e2e/sandbox/workspace";
import type { HarborTask } from "../domain/harbor-task.ts";
import type { RunSettings } from "../domain/manifest.ts";
import { cacheHome } from "../toolchains/caches.ts";

/** What this machine keeps for one content of a task: its build context, and the proofs of its grader. */
export const taskCache = ({ digest }: HarborTask): string =>
  join(cacheHome(process.env), "tasks", digest.slice(0, 32));

/** Whole or not at all, since other sessions may be laying down the same files. */
function layDownOnce(files: FrozenFiles, folder: string): string {
  if (existsSync(folder)) return folder;
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${folder}-draft-`);
  try {
    layDown(files, draft);
    chmodSync(draft, 0o755);
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (!existsSync(folder)) throw error;
  }
  return folder;
}

function pinned(task: HarborTask, { baseImages = {} }: RunSettings): Promise<TaskImage> {
  const { image } = task;
  if ("reference" in image) return pinTaskImage({ from: image.reference }, baseImages);
  const folder = layDownOnce(image.context, join(taskCache(task), "environment"));
  return pinTaskImage({ folder }, baseImages);
}

/** Builds it unless this machine has it. Rejects with a BuildFailure if the task's own build fails. */
export async function imageOf(
  task: HarborTask,
  settings: RunSettings,
  hooks: { signal: AbortSignal; onBuild(): void },
): Promise<BuiltImage> {
  const { environment } = settings;
  const options = { path: environment.PATH, environment, timeoutMs: task.buildTimeoutMs };
  return builtImage(await pinned(task, settings), { ...options, ...hooks });
}
