/** Private writable layers over folders of the host, which themselves never change. */
import { constants, mkdirSync, readdirSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { copyFile, utimes } from "node:fs/promises";
import { join } from "node:path";
import { copyTree } from "../workspace/copy.ts";
import { isWithin } from "../workspace/paths.ts";
import { fillInEtc, IMAGE_COPY } from "./image-root.ts";
import { pathInside } from "./mounts.ts";
import { findOverlay, type Layer, writtenIn } from "./overlay.ts";
import type { Installation, SandboxOptions } from "./sandbox.ts";

/** With no overlay: the files of the folders that the tool writes in are copied, and other folders are read-only. */
async function partialCopy(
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

/** What goes under all other mounts, and what goes over the toolchains. It is kept in `folder`. */
export async function writableLayers(
  bwrap: string,
  { image, installations = [] }: SandboxOptions,
  folder: string,
): Promise<{ root?: Layer; toolchains: Layer[] }> {
  const layered = installations.filter(
    ({ root }) => statSync(root).isDirectory() && !isWithin(root, folder),
  );
  const toolchains: Layer[] = [];
  if (!image && layered.length === 0) return { toolchains };
  mkdirSync(folder, { recursive: true });
  const overlay = await findOverlay(bwrap, folder);
  for (const [at, installation] of layered.entries()) {
    const { root } = installation;
    const own = join(folder, `${at}`);
    // An overlay keeps the owners, so another user's files would still refuse a write.
    const isOurs = statSync(root).uid === process.getuid?.();
    toolchains.push(
      overlay && isOurs
        ? overlay(root, pathInside(root), own)
        : await partialCopy(installation, pathInside(root), own),
    );
  }
  if (!image) return { toolchains };
  const own = join(folder, "root");
  if (overlay) {
    const root = overlay(image.rootfs, "/", own);
    fillInEtc(writtenIn(own), image);
    return { root, toolchains };
  }
  const copy = join(own, IMAGE_COPY);
  await copyTree(image.rootfs, copy);
  fillInEtc(copy, image);
  return { root: () => ({ mounts: ["--bind", copy, "/"] }), toolchains };
}
