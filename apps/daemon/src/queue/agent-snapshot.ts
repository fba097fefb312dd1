import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  statSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { asList, asObject, asString, mapStrings, sha256, shipped } from "@dhelix-e2e/base";
import type { AgentInstall } from "@dhelix-e2e/core";
import { isWithin, outermost } from "@dhelix-e2e/sandbox/workspace";
import { makeOnce } from "../machine/folders.ts";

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

/** What a snapshot of `roots` holds, parents first. Installed packages are links to the originals. */
function survey(roots: readonly string[], hidden: readonly string[]): Entry[] {
  const entries: Entry[] = [];
  let bytes = 0;
  const visit = (path: string, isInPackages: boolean): void => {
    const name = basename(path);
    const isRoot = roots.includes(path);
    if (!isRoot && (LEFT_OUT.test(name) || hidden.includes(path))) return;
    const stats = isRoot ? statSync(path) : lstatSync(path);
    if (stats.isSymbolicLink()) {
      const text = readlinkSync(path);
      const target = resolve(dirname(path), text);
      const isCopied = roots.some((root) => isWithin(root, target));
      entries.push({ path, kind: "link", to: isCopied ? text : target });
    } else if (isInPackages ? !name.startsWith("@") : LINKED.has(name)) {
      entries.push({ path, kind: "link", to: path });
    } else if (stats.isDirectory()) {
      entries.push({ path, kind: "folder" });
      for (const child of readdirSync(path).sort()) {
        visit(join(path, child), isInPackages || name === "node_modules");
      }
    } else if (stats.isFile()) {
      bytes += stats.size;
      const stamp = `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
      entries.push({ path, kind: "file", stamp });
    }
    if (entries.length > MAX_FILES || bytes > MAX_BYTES) {
      throw new Error(`it holds over ${MAX_FILES} files or 512 MiB`);
    }
  };
  for (const root of roots) visit(root, false);
  return entries;
}

function copy(entries: readonly Entry[], folder: string): void {
  for (const entry of entries) {
    const to = join(folder, entry.path);
    mkdirSync(entry.kind === "folder" ? to : dirname(to), { recursive: true });
    if (entry.kind === "link") symlinkSync(entry.to, to);
    if (entry.kind === "file") copyFileSync(entry.path, to, constants.COPYFILE_FICLONE);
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

/** What an agent is made of and may change: its checkout, what its file names beside that, and our own programs. */
function partsOf(agent: AgentInstall): string[] {
  const { command, readable, settings } = agent;
  const dir = asString(settings?.dir);
  const beside = [
    ...asList(asObject(settings?.file).readable)
      .map(asString)
      .filter((path) => !isAbsolute(path)),
    ...command.filter((word) => dir !== "" && word.startsWith(dir + sep)),
  ]
    .map((path) => resolve(dir, path))
    .filter((path) => !LINKED.has(basename(path)));
  const parts = [checkoutOf(agent), ...beside, shipped("dist", "agents")];
  return readable.map((path) => resolve(path)).filter((path) => parts.includes(path));
}

/**
 * The agent as it is now, to be run from a copy, so that its checkout can be edited, rebuilt or moved meanwhile.
 * Each path keeps its whole name below the copy's folder, so that `../build` leads where it did.
 * Runs of an unchanged agent share one copy. Undefined for an agent that is only an installed program.
 */
export function snapshotAgent(
  agent: AgentInstall,
  home: string,
  hidden: readonly string[],
): { agent: AgentInstall; folder: string } | undefined {
  const roots = outermost(partsOf(agent));
  if (roots.length === 0) return undefined;
  const isCopied = (path: string): boolean =>
    isAbsolute(path) && roots.some((root) => isWithin(root, path));
  const others = outermost(agent.readable.map((path) => resolve(path))).filter(
    (path) => !isCopied(path) && !roots.some((root) => isWithin(path, root)),
  );
  const realHidden = hidden.filter((path) => existsSync(path)).map((path) => realpathSync(path));
  const entries: Entry[] = [
    ...survey(roots, realHidden),
    ...others.map((path) => ({ path, kind: "link" as const, to: path })),
  ];
  const folder = join(snapshotsFolder(home), sha256(JSON.stringify(entries)).slice(0, 16));
  makeOnce(folder, (draft) => copy(entries, draft));
  // The user of a task's container must get in. The folder above keeps out those of the host.
  chmodSync(folder, 0o755);
  utimesSync(folder, new Date(), new Date());
  const moved = mapStrings(agent, (text) => (isCopied(text) ? folder + text : text));
  const { selector, location } = agent;
  // The originals stay readable, since the copy links to their packages.
  const readable = [...roots.map((root) => folder + root), folder, ...agent.readable];
  return { agent: { ...moved, selector, location, readable }, folder };
}
