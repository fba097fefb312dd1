import {
  chmodSync,
  constants,
  copyFileSync,
  mkdirSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { copyFile, realpath } from "node:fs/promises";
import { pace, sha256 } from "@dhelix-e2e/base";
import type { SecretMasker } from "@dhelix-e2e/fixtures";
import { readFound } from "./files.ts";
import { bytesOf } from "./names.ts";
import { removeTree } from "./remove.ts";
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

/** What upload-artifact and Windows refuse, the stand-ins for bytes that are not UTF-8, and the escape itself. */
const UNPORTABLE = /["%*:<>?\\|\p{Cc}\uef80-\uefff]/gu;
const MAX_NAME_BYTES = 255;

function portableName(name: string, ending: string): Buffer {
  const escaped = name.replace(UNPORTABLE, (mark) =>
    bytesOf(mark).toString("hex").toUpperCase().replace(/../g, "%$&"),
  );
  if (Buffer.byteLength(escaped + ending) <= MAX_NAME_BYTES) return Buffer.from(escaped + ending);
  const hash = sha256(name).slice(0, 16);
  return Buffer.from(`${[...escaped].slice(0, 50).join("")}%~${hash}${ending}`);
}

/**
 * Replaces `to` by a copy for other machines, which holds only folders and readable files, free of secrets. A link becomes the file
 * `NAME%link`, which holds its target, since whatever reads the copy might follow it.
 */
export async function exportTree(from: string, to: string, masker: SecretMasker): Promise<void> {
  const source = await realpath(from, "buffer");
  await removeTree(to);
  mkdirSync(to, { recursive: true });
  const targets = [makeFolder(await realpath(to, "buffer"))];
  try {
    for (const { kind, name, at } of walk(source)) {
      await pace();
      if (kind === "folder-end") targets.pop()?.leave();
      const parent = targets.at(-1) as OpenFolder;
      const target = parent.child(portableName(name, kind === "link" ? "%link" : ""));
      if (kind === "folder") targets.push(makeFolder(target));
      if (kind === "link") writeFileSync(target, readlinkSync(at, "buffer"));
      const stats = kind === "file" ? statsOf(at) : undefined;
      if (!stats?.isFile()) continue;
      const mode = (stats.mode & 0o755) | 0o600;
      const content = readFound(at, stats);
      if (content) writeFileSync(target, masker.bytes(content), { mode });
      else await copyOneFile(at, stats, target, mode);
    }
  } finally {
    for (const folder of targets.reverse()) folder.leave();
  }
}
