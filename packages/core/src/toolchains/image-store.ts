import { existsSync, readdirSync, statSync } from "node:fs";
import { mkdtemp, rename } from "node:fs/promises";
import { join } from "node:path";
import type { RunManifest } from "../domain/manifest.ts";
import { removeTree } from "../workspace/remove.ts";

/** Each image is made whole in a folder of another name, then renamed to its digest and never changed. */
export const imagesFolder = (home: string): string => join(home, "images");

export const imageFolder = (home: string, digest: string): string =>
  join(imagesFolder(home), digest.replace(/\W/g, "-"));

/** An image is fetched before its run is stored, and `doctor` stores none. */
const GRACE_MS = 60 * 60_000;

/** Removes the images that none of these runs names and that have lain unused for a while. */
export async function removeUnusedImages(
  home: string,
  manifests: () => RunManifest[],
  olderThanMs: number,
): Promise<void> {
  const root = imagesFolder(home);
  if (!existsSync(root)) return;
  const named = manifests().flatMap(({ settings }) => Object.values(settings.images ?? {}));
  const used = new Set(named.map(({ digest }) => imageFolder(home, digest)));
  const isUnused = (name: string): boolean => {
    const graceMs = name.startsWith("sha") ? Math.min(GRACE_MS, olderThanMs) : GRACE_MS;
    const folder = join(root, name);
    return !used.has(folder) && Date.now() - statSync(folder).mtimeMs >= graceMs;
  };
  const unused = readdirSync(root).filter(isUnused);
  for (const name of unused) {
    // A worker must never find half an image.
    const aside = await mkdtemp(join(root, "removing-"));
    await rename(join(root, name), join(aside, name));
    await removeTree(aside);
  }
}
