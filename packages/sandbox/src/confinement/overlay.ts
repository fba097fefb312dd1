/** Overlays: a folder of the host, shown with whatever is written kept elsewhere. */
import { mkdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "./environment.ts";

/** Gives what one more process needs: bubblewrap's arguments, and any words to put before bubblewrap. */
export type Layer = () => { entry?: string[]; mounts: string[] };

/** Shows `source` at `target`, and keeps what is written in `folder`, for the processes that come later. */
type Overlay = (source: string, target: string, folder: string) => Layer;

/** Where an overlay that is kept in `folder` has what was written. */
export const writtenIn = (folder: string): string => join(folder, "written");

/** A mount empties its work folder, and the last mount may not be gone yet. So each gets a new one. */
function workFolders(folder: string): () => string {
  mkdirSync(writtenIn(folder), { recursive: true });
  let mounts = 0;
  return () => {
    const name = `work-${mounts++}`;
    mkdirSync(join(folder, name));
    return name;
  };
}

/** It takes bubblewrap 0.11. */
const byBubblewrap: Overlay = (source, target, folder) => {
  const nextWork = workFolders(folder);
  return () => {
    const work = join(folder, nextWork());
    return { mounts: ["--overlay-src", source, "--overlay", writtenIn(folder), work, target] };
  };
};

/** The paths are relative, because a comma or a colon in one would be read as a separator. */
const MOUNT_THEN_RUN = `
(cd "$1" && exec "$0" -n -t overlay -o "lowerdir=source,upperdir=written,workdir=$2,userxattr" overlay merged) || exit
shift 2
exec "$@"`;

/** For an older bubblewrap, util-linux mounts it, in a namespace that ends with the process. */
function byUtilLinux(unshare: string, mount: string): Overlay {
  const uid = process.getuid?.();
  // An ordinary user may mount only as the root of a user namespace, and is given the own id back inside.
  const asRoot = uid === 0 ? [] : ["--map-root-user"];
  const asUser =
    uid === 0 ? [] : ["--unshare-user", "--uid", `${uid}`, "--gid", `${process.getgid?.()}`];
  return (source, target, folder) => {
    const nextWork = workFolders(folder);
    const merged = join(folder, "merged");
    mkdirSync(merged);
    symlinkSync(source, join(folder, "source"));
    const shell = ["/bin/sh", "-c", MOUNT_THEN_RUN, mount, folder];
    return () => ({
      entry: [unshare, "--mount", ...asRoot, ...shell, nextWork()],
      mounts: [...asUser, "--bind", merged, target],
    });
  };
}

async function works(overlay: Overlay, bwrap: string, folder: string): Promise<boolean> {
  const lower = join(folder, "lower");
  mkdirSync(lower, { recursive: true });
  const { entry = [], mounts } = overlay(lower, lower, folder)();
  const write = ["/bin/sh", "-c", ': > "$0/written"', lower];
  const [program = "", ...args] = [...entry, bwrap, "--ro-bind", "/", "/", ...mounts, ...write];
  const { execa } = await import("execa");
  const { failed } = await execa(program, args, { reject: false });
  return !failed;
}

async function firstThatWorks(bwrap: string, folder: string): Promise<Overlay | undefined> {
  if (await works(byBubblewrap, bwrap, join(folder, "bubblewrap"))) return byBubblewrap;
  const path = `${process.env.PATH}:/usr/bin:/bin`;
  const unshare = findProgram("unshare", path);
  const mount = findProgram("mount", path);
  if (unshare === undefined || mount === undefined) return undefined;
  const overlay = byUtilLinux(unshare, mount);
  return (await works(overlay, bwrap, join(folder, "util-linux"))) ? overlay : undefined;
}

const trials = new Map<string, Promise<Overlay | undefined>>();

/** There is none before Linux 5.11, or where the file system below `folder` is itself an overlay. */
export function findOverlay(bwrap: string, folder: string): Promise<Overlay | undefined> {
  const key = `${bwrap} ${statSync(folder).dev}`;
  const trial = trials.get(key) ?? firstThatWorks(bwrap, join(folder, "trial"));
  trials.set(key, trial);
  // A trial that met a full disk says nothing about the next session's.
  trial.catch(() => trials.delete(key));
  return trial;
}
