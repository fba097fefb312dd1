import { rmdirSync, unlinkSync, writeFileSync } from "node:fs";
import { unlink } from "node:fs/promises";
import { resolve } from "node:path";
import { codeOf, pace } from "@dhelix-e2e/base";
import { approach, CHANGE_FOLDER, LARGE_FILE_BYTES, statsOf, walk } from "./walk.ts";

/** A process that is being killed may still add a file. */
const MAX_ROUNDS = 3;

export async function removeEntry(at: Buffer): Promise<void> {
  const stats = statsOf(at);
  try {
    if (stats?.isDirectory()) rmdirSync(at);
    else if ((stats?.size ?? 0) > LARGE_FILE_BYTES) await unlink(at);
    else unlinkSync(at);
  } catch (error) {
    if (codeOf(error) !== "ENOENT" && codeOf(error) !== "ENOTDIR") throw error;
  }
}

async function removeOwnTree(root: Buffer): Promise<void> {
  for (let round = 1; ; round++) {
    try {
      for (const { kind, at } of walk(root, { needed: CHANGE_FOLDER })) {
        if (kind !== "folder") await removeEntry(at);
        await pace();
      }
      return await removeEntry(root);
    } catch (error) {
      if (codeOf(error) !== "ENOTEMPTY" || round === MAX_ROUNDS) throw error;
    }
  }
}

/** Deletes a folder that the harness made, whatever an agent left in it. Links are removed, never followed. */
export async function removeTree(folder: string | Buffer): Promise<void> {
  try {
    await removeOwnTree(Buffer.from(folder));
  } catch (error) {
    // An ordinary user's images and containers have files of other ids.
    const isRefused = ["EACCES", "EPERM", "ENOTEMPTY"].includes(codeOf(error) ?? "");
    if (!isRefused || typeof folder !== "string" || process.platform !== "linux") throw error;
    const { containerOwner } = await import("../host/owner.ts");
    const removal = containerOwner().then((owner) => owner.remove(resolve(folder)));
    await removal.catch(() => Promise.reject(error));
  }
}

/** Removes what is at `path` in a copy of a workspace, and puts a file with `content` in its place, if that is given. */
export async function replacePath(
  root: string,
  path: string,
  content?: string | Buffer,
): Promise<void> {
  const { at, leave } = approach(root, path, CHANGE_FOLDER);
  try {
    if (at) await removeTree(at);
    if (content === undefined) return;
    if (!at) throw new Error(`${path} cannot be written, because its folder is missing.`);
    writeFileSync(at, content, { flag: "wx", mode: 0o755 });
  } finally {
    leave();
  }
}
