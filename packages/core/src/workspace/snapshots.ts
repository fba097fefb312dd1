import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { decodeText } from "@dhelix-e2e/base/input/text-file";
import type { FileView, FolderView } from "./files.ts";

/** Larger files are tracked by their hash alone. */
const MAX_KEPT_BYTES = 1024 * 1024;
/** So are all files, once this much has been kept. */
const MAX_KEPT_TOTAL_BYTES = 48 * 1024 * 1024;

export interface FileChange {
  path: string;
  change: "created" | "modified" | "deleted";
  /** Content hashes, which name files in the session's `objects` folder. */
  before?: string;
  after?: string;
  size?: number;
  mtime?: string;
}

interface Known {
  hash: string;
  stamp: string;
}

/** Keeps each version of each workspace file once, so that any turn's state can be read again. */
export class Snapshots {
  private known = new Map<string, Known>();
  private keptBytes = 0;

  constructor(
    private readonly workspace: FolderView,
    private readonly objects: string,
  ) {
    mkdirSync(objects, { recursive: true });
  }

  /** What changed since the last call. */
  take(): FileChange[] {
    const previous = this.known;
    const changes: FileChange[] = [];
    this.known = new Map();
    for (const path of this.workspace.list()) {
      const stats = lstatSync(join(this.workspace.root, path), { throwIfNoEntry: false });
      if (!stats) continue;
      const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
      const old = previous.get(path);
      const hash =
        old?.stamp === stamp ? old.hash : this.keep(this.workspace.readBytes(path) ?? stamp);
      this.known.set(path, { hash, stamp });
      if (hash === old?.hash) continue;
      const change = old ? "modified" : "created";
      changes.push({
        path,
        change,
        before: old?.hash,
        after: hash,
        size: stats.size,
        mtime: stats.mtime.toISOString(),
      });
    }
    for (const [path, { hash }] of previous) {
      if (!this.known.has(path)) changes.push({ path, change: "deleted", before: hash });
    }
    return changes;
  }

  /** `content` is a stamp for a file that cannot be read. */
  private keep(content: Buffer | string): string {
    const hash = createHash("sha256").update(content).digest("hex");
    const fits =
      content.length <= MAX_KEPT_BYTES && this.keptBytes + content.length <= MAX_KEPT_TOTAL_BYTES;
    if (typeof content === "string" || !fits) return hash;
    writeFileSync(join(this.objects, hash), content);
    this.keptBytes += content.length;
    return hash;
  }
}

export function readObject(objects: string, hash: string): Buffer | undefined {
  const path = join(objects, hash);
  return /^[0-9a-f]{64}$/.test(hash) && existsSync(path) ? readFileSync(path) : undefined;
}

/** The workspace as it stood after `changes`, the starting files included. */
export function viewAfter(changes: readonly FileChange[], objects: string): FileView {
  const hashes = new Map<string, string>();
  for (const { path, after } of changes) {
    if (after === undefined) hashes.delete(path);
    else hashes.set(path, after);
  }
  const tidy = (path: string): string => posix.normalize(path).replace(/\/$/, "");
  const readBytes = (path: string): Buffer | undefined =>
    readObject(objects, hashes.get(tidy(path)) ?? "");
  return {
    list: () => [...hashes.keys()].sort(),
    exists: (path) => [...hashes.keys()].some((file) => `${file}/`.startsWith(`${tidy(path)}/`)),
    readBytes,
    readText(path) {
      const bytes = readBytes(path);
      return bytes && decodeText(bytes);
    },
  };
}
