import { constants } from "node:fs";
import { cp, lstat } from "node:fs/promises";

async function isCopyable(path: string): Promise<boolean> {
  const stats = await lstat(path);
  return stats.isFile() || stats.isDirectory() || stats.isSymbolicLink();
}

/** Copies a folder that an agent has written. Links stay links; sockets and pipes are left out. */
export function copyTree(from: string, to: string): Promise<void> {
  return cp(from, to, {
    recursive: true,
    verbatimSymlinks: true,
    mode: constants.COPYFILE_FICLONE,
    filter: isCopyable,
  });
}
