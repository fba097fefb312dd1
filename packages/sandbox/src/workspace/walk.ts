/** Gets at every file below a folder, whatever its name, mode or depth. No link is ever followed here. */
import {
  chmodSync,
  closeSync,
  constants,
  type Dirent,
  lstatSync,
  opendirSync,
  openSync,
  readdirSync,
  type Stats,
} from "node:fs";
import { codeOf, orNothing } from "@dhelix-e2e/base";
import { bytesOf, nameOf } from "./names.ts";

/** The kernel takes paths of 4,096 bytes. Past this length, a folder is reached through its descriptor. */
const LONG_PATH_BYTES = 2048;
/** A folder whose own size is above this holds thousands of names, and is read a piece at a time. */
const LARGE_FOLDER_BYTES = 128 * 1024;
const SLASH = Buffer.from("/");
const MODE_BITS = 0o7777;

/** Work on a larger file goes to the thread pool. For a smaller one, getting there takes longer than the work. */
export const LARGE_FILE_BYTES = 256 * 1024;

/** The owner's permissions that a piece of work needs. */
export const READ_FILE = 0o400;
const READ_FOLDER = 0o500;
export const CHANGE_FOLDER = 0o700;

/** Undefined for whatever cannot be looked at: an agent's process may have removed it just now. */
export function statsOf(at: Buffer): Stats | undefined {
  return orNothing(() => lstatSync(at, { throwIfNoEntry: false }));
}

/** Gives the owner the permissions that an agent took away. Returns the way to put the mode back. */
export function unlock(at: Buffer, { mode }: Stats, needed: number): () => void {
  // It may be gone, or be another user's.
  const setMode = (bits: number): void => orNothing(() => chmodSync(at, bits & MODE_BITS));
  if ((mode & needed) === needed || process.getuid?.() === 0) return () => undefined;
  setMode(mode | needed);
  return () => setMode(mode);
}

/** It was removed just now, or is not ours to open. Any other error must not pass for an empty folder. */
const isOutOfReach = (error: unknown): boolean =>
  ["ENOENT", "ENOTDIR", "EACCES"].includes(codeOf(error) ?? "");

/** A folder whose children can be reached until it is left. */
export class OpenFolder {
  private readonly relock: () => void;
  private readonly descriptor: number | undefined;
  private readonly base: Buffer;

  private constructor(
    at: Buffer,
    private readonly stats: Stats,
    needed: number,
  ) {
    this.relock = unlock(at, stats, needed);
    if (at.length > LONG_PATH_BYTES && process.platform === "linux") {
      this.descriptor = openSync(at, constants.O_DIRECTORY | constants.O_NOFOLLOW);
    }
    this.base =
      this.descriptor === undefined ? at : Buffer.from(`/proc/self/fd/${this.descriptor}`);
  }

  /** Undefined unless it is a real folder. */
  static enter(at: Buffer, needed: number = READ_FOLDER): OpenFolder | undefined {
    const stats = statsOf(at);
    try {
      return stats?.isDirectory() ? new OpenFolder(at, stats, needed) : undefined;
    } catch (error) {
      if (isOutOfReach(error)) return undefined;
      throw error;
    }
  }

  child(name: Buffer): Buffer {
    return Buffer.concat([this.base, SLASH, name]);
  }

  /** Names come as Latin-1, which gives each byte a character of its own. */
  *children(): Generator<Dirent> {
    try {
      if (this.stats.size <= LARGE_FOLDER_BYTES) {
        yield* readdirSync(this.base, { withFileTypes: true, encoding: "latin1" });
        return;
      }
      const folder = opendirSync(this.base, { encoding: "latin1", bufferSize: 512 });
      try {
        for (let child = folder.readSync(); child; child = folder.readSync()) yield child;
      } finally {
        folder.closeSync();
      }
    } catch (error) {
      if (!isOutOfReach(error)) throw error;
    }
  }

  leave(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.relock();
  }
}

export interface Found {
  /** A folder is met twice: before its children, and as `folder-end` after them. */
  kind: "file" | "link" | "special" | "folder" | "folder-end";
  /** From the root of the walk. */
  path: string;
  name: string;
  /** What to give the file system. It is good only until the walk goes on. */
  at: Buffer;
}

interface WalkOptions {
  /** Whether to leave a folder out. `hasSibling` tells whether its parent has a child of some name. */
  skips?(name: string, hasSibling: (name: string) => boolean): boolean;
  /** The permissions to have on each folder while it is walked. */
  needed?: number;
}

interface Level {
  folder: OpenFolder;
  children: Generator<Dirent>;
  /** Absent for the root. */
  found?: Found;
}

function kindOf(child: Dirent): Found["kind"] {
  if (child.isFile()) return "file";
  if (child.isDirectory()) return "folder";
  return child.isSymbolicLink() ? "link" : "special";
}

/** Each step is short, so a caller can share the event loop. It keeps its own stack, since folders nest without limit. */
export function* walk(root: Buffer, { skips, needed }: WalkOptions = {}): Generator<Found> {
  const levels: Level[] = [];
  const descend = (at: Buffer, found?: Found): boolean => {
    const folder = OpenFolder.enter(at, needed);
    if (folder) levels.push({ folder, children: folder.children(), found });
    return folder !== undefined;
  };
  try {
    descend(root);
    for (let level = levels.at(-1); level; level = levels.at(-1)) {
      const { folder, children, found: parent } = level;
      const next = children.next();
      if (next.done) {
        levels.pop();
        folder.leave();
        if (parent) yield { ...parent, kind: "folder-end" };
        continue;
      }
      const bytes = Buffer.from(next.value.name, "latin1");
      const name = nameOf(bytes);
      const path = parent ? `${parent.path}/${name}` : name;
      const found = { kind: kindOf(next.value), path, name, at: folder.child(bytes) };
      const hasSibling = (other: string): boolean => !!statsOf(folder.child(bytesOf(other)));
      if (found.kind !== "folder") yield found;
      else if (!skips?.(name, hasSibling) && descend(found.at, found)) yield found;
    }
  } finally {
    for (const { folder, children } of levels.reverse()) {
      children.return(undefined);
      folder.leave();
    }
  }
}

/** Opens the folders on the way to one path below `root`. There is no `at` when one of them is not a real folder. */
export function approach(
  root: string,
  path: string,
  needed?: number,
): { at?: Buffer; leave(): void } {
  const open: OpenFolder[] = [];
  const leave = (): void => {
    for (const folder of open.reverse()) folder.leave();
  };
  let at: Buffer = Buffer.from(root);
  for (const name of path.split("/").filter((step) => step !== "" && step !== ".")) {
    const folder = name === ".." ? undefined : OpenFolder.enter(at, needed);
    if (!folder) return { leave };
    open.push(folder);
    at = folder.child(bytesOf(name));
  }
  return { at, leave };
}
