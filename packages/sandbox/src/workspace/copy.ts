import {
  chmodSync,
  constants,
  copyFileSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
import { pace, sha256 } from "@dhelix-e2e/base";
import type { SecretMasker } from "@dhelix-e2e/fixtures";
import { readFound } from "./files.ts";
import { bytesOf } from "./names.ts";
import { removeTree } from "./remove.ts";
import {
  CHANGE_FOLDER,
  type Found,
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

/** Walks `from`, and makes each of its folders below `to`. Yields each step with its place in the copy. */
function* mirror(
  from: string,
  to: string,
  nameInCopy: (found: Found) => Buffer,
): Generator<Found & { target: Buffer }> {
  const source = realpathSync.native(from, "buffer");
  mkdirSync(to, { recursive: true });
  const targets = [makeFolder(realpathSync.native(to, "buffer"))];
  try {
    for (const found of walk(source)) {
      if (found.kind === "folder-end") targets.pop()?.leave();
      const target = (targets.at(-1) as OpenFolder).child(nameInCopy(found));
      if (found.kind === "folder") targets.push(makeFolder(target));
      yield { ...found, target };
    }
  } finally {
    for (const folder of targets.reverse()) folder.leave();
  }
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
  for (const { kind, at, target } of mirror(from, to, ({ name }) => bytesOf(name))) {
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
}

/** What upload-artifact and Windows refuse, the stand-ins for bytes that are not UTF-8, and the escape itself. */
const UNPORTABLE = /["%*:<>?\\|\p{Cc}\uef80-\uefff]/gu;
const MAX_NAME_BYTES = 255;

function portableName({ kind, name }: Found): Buffer {
  const ending = kind === "link" ? "%link" : "";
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
  await removeTree(to);
  for (const { kind, at, target } of mirror(from, to, portableName)) {
    await pace();
    if (kind === "link") writeFileSync(target, readlinkSync(at, "buffer"));
    const stats = kind === "file" ? statsOf(at) : undefined;
    if (!stats?.isFile()) continue;
    const mode = (stats.mode & 0o755) | 0o600;
    const content = readFound(at, stats);
    if (content) writeFileSync(target, masker.bytes(content), { mode });
    else await copyOneFile(at, stats, target, mode);
  }
}
