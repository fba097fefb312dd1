/** Private writable layers over folders of the host, which themselves never change. */
import { constants, mkdirSync, readdirSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { copyFile, utimes } from "node:fs/promises";
import { join } from "node:path";
import { isWithin } from "../workspace/paths.ts";
import type { Installation } from "./sandbox.ts";

/** Gives what one more process needs: bubblewrap's arguments, and any words to put before bubblewrap. */
export type Layer = () => { entry?: string[]; mounts: string[] };

/** With no overlay: the files of the folders that the tool writes in are copied, and other folders are read-only. */
export async function partialCopy(
  { root, writes }: Installation,
  target: string,
  folder: string,
): Promise<Layer> {
  const mounts = ["--bind", folder, target];
  async function copy(path: string): Promise<void> {
    mkdirSync(join(folder, path), { recursive: true });
    for (const entry of readdirSync(join(root, path), { withFileTypes: true })) {
      const child = join(path, entry.name);
      const from = join(root, child);
      const to = join(folder, child);
      if (entry.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
      else if (entry.isFile()) {
        // A launcher compares times to see whether it must build itself again.
        const { atime, mtime } = statSync(from);
        await copyFile(from, to, constants.COPYFILE_FICLONE);
        await utimes(to, atime, mtime);
      } else if (writes.some((written) => isWithin(from, join(root, written)))) await copy(child);
      else mounts.push("--ro-bind", from, join(target, child));
    }
  }
  await copy(".");
  return () => ({ mounts });
}
