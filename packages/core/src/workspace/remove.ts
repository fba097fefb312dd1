import { chmod, readdir, rm } from "node:fs/promises";
import { join } from "node:path";

async function unlock(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await unlock(join(folder, entry.name));
  }
}

/** Deletes a folder that the harness made, read-only parts included. Links are removed, never followed. */
export async function removeTree(folder: string): Promise<void> {
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
  await remove().catch(() => unlock(folder).then(remove));
}
