import {
  chmodSync,
  constants,
  copyFileSync,
  mkdirSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { copyFile, realpath } from "node:fs/promises";
import { pace } from "@dhelix-e2e/base/pace";
import { bytesOf } from "./names.ts";
import {
  CHANGE_FOLDER,
  LARGE_FILE_BYTES,
  OpenFolder,
  READ_FILE,
  statsOf,
  unlock,
  walk,
} from "./walk.ts";

async function copyOneFile(from: Buffer, stats: Stats, to: Buffer, mode: number): Promise<void> {
  const relock = unlock(from, stats, READ_FILE);
  try {
    if (stats.size > LARGE_FILE_BYTES) await copyFile(from, to, constants.COPYFILE_FICLONE);
    else copyFileSync(from, to);
  } catch (error) {
    // A process of the agent's may still be running, and removing its files.
    if (statsOf(from)) throw error;
    return;
  } finally {
    relock();
  }
  if ((stats.mode & READ_FILE) === 0 || mode !== stats.mode) chmodSync(to, mode);
}

function makeFolder(at: Buffer): OpenFolder {
  if (!statsOf(at)) mkdirSync(at);
  const folder = OpenFolder.enter(at, CHANGE_FOLDER);
  if (!folder) throw new Error(`${at} is in the way of a folder.`);
  return folder;
}

/**
 * Copies a folder that an agent has written, with its modes and the bits of `addedMode`. Links stay links; sockets and
 * pipes are left out.
 */
export async function copyTree(
  from: string,
  to: string,
  signal?: AbortSignal,
  addedMode = 0,
): Promise<void> {
  const source = await realpath(from, "buffer");
  mkdirSync(to, { recursive: true });
  const targets = [makeFolder(await realpath(to, "buffer"))];
  try {
    for (const { kind, name, at } of walk(source)) {
      if (kind === "folder-end") targets.pop()?.leave();
      const target = (targets.at(-1) as OpenFolder).child(bytesOf(name));
      if (kind === "folder") targets.push(makeFolder(target));
      const stats = statsOf(at);
      // Last of all, since a read-only folder takes no files.
      if (kind === "folder-end" && stats) chmodSync(target, stats.mode | addedMode);
      if (stats?.isFile() || stats?.isSymbolicLink()) {
        if (statsOf(target)) unlinkSync(target);
        if (stats.isFile()) await copyOneFile(at, stats, target, stats.mode | addedMode);
        else symlinkSync(readlinkSync(at, "buffer"), target);
      }
      await pace();
      signal?.throwIfAborted();
    }
  } finally {
    for (const folder of targets.reverse()) folder.leave();
  }
}
