import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { mkdtemp, rename } from "node:fs/promises";
import { basename, join } from "node:path";
import { removeTree } from "../workspace/remove.ts";

/** Each image is made whole in a folder of another name, then renamed to its digest and never changed. */
const imagesFolder = (home: string): string => join(home, "images");

export const imageFolder = (home: string, digest: string): string =>
  join(imagesFolder(home), digest.replace(/\W/g, "-"));

/** Whoever holds this lock builds the image. */
export const lockFolder = (home: string, digest: string): string =>
  join(home, "image-locks", basename(imageFolder(home, digest)));

/** So that the image which `doctor` or `warm` has fetched is there for the run that follows. */
const GRACE_MS = 60 * 60_000;

const holdsFolder = (home: string): string => join(home, "image-holds");

/** Keeps an image while this process lives. No stored run names the image of `validate`, or of `bisect`. */
export function holdImage(home: string, digest: string): void {
  mkdirSync(holdsFolder(home), { recursive: true, mode: 0o700 });
  const name = basename(imageFolder(home, digest));
  writeFileSync(join(holdsFolder(home), `${name}.${process.pid}`), "");
}

/** The folder names of the images that are held. The holds of processes that have ended are removed. */
function heldImages(home: string): string[] {
  const folder = holdsFolder(home);
  if (!existsSync(folder)) return [];
  return readdirSync(folder).flatMap((hold) => {
    const [name = "", pid] = hold.split(".");
    if (existsSync(`/proc/${pid}`)) return [name];
    rmSync(join(folder, hold), { force: true });
    return [];
  });
}

/** Removes the images that are not `named`, that nobody holds and that have lain unused for a while. */
export async function removeUnusedImages(
  home: string,
  named: () => { digest: string }[],
  olderThanMs: number,
): Promise<void> {
  const root = imagesFolder(home);
  if (!existsSync(root)) return;
  const used = new Set(named().map(({ digest }) => imageFolder(home, digest)));
  const isUnused = (name: string): boolean => {
    const graceMs = name.startsWith("sha") ? Math.min(GRACE_MS, olderThanMs) : GRACE_MS;
    const folder = join(root, name);
    return !used.has(folder) && Date.now() - statSync(folder).mtimeMs >= graceMs;
  };
  const held = heldImages(home);
  // What follows a dot marks an image that is being built.
  const isHeld = (name: string): boolean => held.includes(name.replace(/\..*/, ""));
  const unused = readdirSync(root).filter((name) => !isHeld(name) && isUnused(name));
  for (const name of unused) {
    // A worker must never find half an image.
    const aside = await mkdtemp(join(root, "removing-"));
    await rename(join(root, name), join(aside, name));
    await removeTree(aside);
  }
}
