/** Private writable layers over folders of the host, which themselves never change. */
import { constants, mkdirSync, readdirSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { copyFile, utimes } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { isWithin } from "../workspace/paths.ts";
import type { Installation } from "./sandbox.ts";

/** Gives bubblewrap's arguments for one more process. */
export type Layer = () => string[];

const overlayTrials = new Map<string, Promise<boolean>>();

async function tryOverlay(bwrap: string, folder: string): Promise<boolean> {
  const lower = join(folder, "lower");
  mkdirSync(lower, { recursive: true });
  const mount = overlay(lower, lower, folder)();
  const args = ["--ro-bind", "/", "/", ...mount, "/bin/sh", "-c", ': > "$0/written"', lower];
  return !(await execa(bwrap, args, { reject: false })).failed;
}

/** It takes bubblewrap 0.11, Linux 5.11, and a file system below `folder` that is not itself an overlay. */
export function hasOverlays(bwrap: string, folder: string): Promise<boolean> {
  const key = `${bwrap} ${statSync(folder).dev}`;
  const trial = overlayTrials.get(key) ?? tryOverlay(bwrap, join(folder, "trial"));
  overlayTrials.set(key, trial);
  return trial;
}

/** Where an overlay that is kept in `folder` has what was written. */
export const writtenIn = (folder: string): string => join(folder, "written");

/** Shows `source` at `target`, and keeps what is written in `folder`, for the processes that come later. */
export function overlay(source: string, target: string, folder: string): Layer {
  mkdirSync(writtenIn(folder), { recursive: true });
  let mounts = 0;
  return () => {
    // A mount empties its work folder, and the last one may not be gone yet.
    const work = join(folder, `work-${mounts++}`);
    mkdirSync(work);
    return ["--overlay-src", source, "--overlay", writtenIn(folder), work, target];
  };
}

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
  return () => mounts;
}
