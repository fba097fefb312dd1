/** The image of a frozen task, on the machine that runs it. */
import { chmodSync, existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import {
  type BuiltImage,
  builtImage,
  pinTaskImage,
  type TaskImage,
} from "@dhelix-e2e/sandbox/container";
import { type FrozenFiles, layDown } from "@dhelix-e2e/sandbox/workspace";
import type { HarborTask } from "../domain/harbor-task.ts";
import type { RunSettings } from "../domain/manifest.ts";
import { openTaskCache } from "./cache.ts";

/** Whole or not at all, since other sessions may be laying down the same files. */
function layDownOnce(files: FrozenFiles, folder: string): string {
  if (existsSync(folder)) return folder;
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
  const folder = layDownOnce(image.context, join(openTaskCache(task), "environment"));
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
