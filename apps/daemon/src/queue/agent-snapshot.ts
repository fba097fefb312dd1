import { createHash } from "node:crypto";
import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { mapStrings } from "@dhelix-e2e/base/json";
import { shipped } from "@dhelix-e2e/base/locations";
import type { AgentInstall } from "@dhelix-e2e/core/domain/agent";
import { isWithin } from "@dhelix-e2e/core/workspace/paths";

const MAX_FILES = 20_000;
const MAX_BYTES = 512 * 1024 * 1024;
const LEFT_OUT = /^\.git$|^\.env(\..+)?$|\.env$/;
/** Large, and seldom what a maintainer is editing. */
const LINKED = new Set([".venv", "venv"]);

type Entry = { path: string } & (
  | { kind: "folder" }
  | { kind: "file"; stamp: string }
  | { kind: "link"; to: string }
);

export const snapshotsFolder = (home: string): string => join(home, "snapshots");

/** What a snapshot of `root` holds, parents first. Installed packages are links to the originals. */
function survey(root: string, hidden: readonly string[]): Entry[] {
  const entries: Entry[] = [];
  let bytes = 0;
  const visit = (folder: string, holdsPackages: boolean): void => {
    for (const name of readdirSync(join(root, folder)).sort()) {
      const path = join(folder, name);
      const source = join(root, folder, name);
      if (LEFT_OUT.test(name) || hidden.includes(source)) continue;
      const stats = lstatSync(source);
      if (stats.isSymbolicLink()) {
        const text = readlinkSync(source);
        const target = resolve(dirname(source), readlinkSync(source));
        entries.push({ path, kind: "link", to: isWithin(root, target) ? text : target });
      } else if (holdsPackages ? !name.startsWith("@") : LINKED.has(name)) {
        entries.push({ path, kind: "link", to: source });
      } else if (stats.isDirectory()) {
        entries.push({ path, kind: "folder" });
        visit(path, holdsPackages || name === "node_modules");
      } else if (stats.isFile()) {
        bytes += stats.size;
        entries.push({
          path,
          kind: "file",
          stamp: `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`,
        });
      }
      if (entries.length > MAX_FILES || bytes > MAX_BYTES) {
        throw new Error(`it holds over ${MAX_FILES} files or 512 MiB`);
      }
    }
  };
  visit("", false);
  return entries;
}

function copy(root: string, entries: readonly Entry[], target: string): void {
  const draft = `${target}.${process.pid}.tmp`;
  try {
    mkdirSync(draft, { recursive: true, mode: 0o700 });
    for (const entry of entries) {
      const to = join(draft, entry.path);
      if (entry.kind === "folder") mkdirSync(to);
      else if (entry.kind === "link") symlinkSync(entry.to, to);
      else copyFileSync(join(root, entry.path), to, constants.COPYFILE_FICLONE);
    }
    renameSync(draft, target);
  } catch (error) {
    // Another command may have made the same snapshot first.
    if (!existsSync(target)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** The folder that someone works in, as opposed to an installed package or program. */
function checkoutOf({ readable: [root], settings }: AgentInstall): string | undefined {
  if (root === undefined || !statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    return undefined;
  }
  if (root.split(sep).includes("node_modules") || isWithin(shipped("dist"), root)) return undefined;
  const isProject = [".git", "package.json"].some((name) => existsSync(join(root, name)));
  return isProject || settings?.dir === root ? root : undefined;
}

/**
 * The agent as it is now, to be run from a copy, so that its checkout can be edited and rebuilt meanwhile.
 * Runs of an unchanged checkout share one copy. Undefined for an agent that has no checkout.
 */
export function snapshotAgent(
  agent: AgentInstall,
  home: string,
  hidden: readonly string[],
): AgentInstall | undefined {
  const root = checkoutOf(agent);
  if (root === undefined) return undefined;
  const entries = survey(
    root,
    hidden.filter((path) => existsSync(path)).map((path) => realpathSync(path)),
  );
  const name = createHash("sha256").update(JSON.stringify([root, entries]));
  const target = join(snapshotsFolder(home), name.digest("hex").slice(0, 16));
  if (!existsSync(target)) copy(root, entries, target);
  utimesSync(target, new Date(), new Date());
  const inCopy = (text: string): string =>
    `${text}${sep}`.startsWith(root + sep) ? target + text.slice(root.length) : text;
  const moved = mapStrings(agent, inCopy);
  // The original stays readable, since the copy links to its packages.
  return { ...moved, selector: agent.selector, readable: [...moved.readable, root] };
}
