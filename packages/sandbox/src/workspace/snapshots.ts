import { subtle } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { orNothing, pace, sha256 } from "@dhelix-e2e/base";
import { decodeText } from "@dhelix-e2e/base/input";
import { type FileView, type FolderView, MAX_READ_BYTES, readFound } from "./files.ts";
import { LARGE_FILE_BYTES, READ_FILE, statsOf, unlock } from "./walk.ts";

/** Larger files are tracked by their hash alone. */
const MAX_KEPT_BYTES = 1024 * 1024;
/** So are all files, once this much has been kept. */
const MAX_KEPT_TOTAL_BYTES = 48 * 1024 * 1024;
const MAX_KEPT_FILES = 20_000;

export interface FileChange {
  path: string;
  change: "created" | "modified" | "deleted";
  /** Content hashes, which name files in the session's `objects` folder. */
  before?: string;
  after?: string;
  size?: number;
  mtime?: string;
  /** Such an entry tells nothing of content, only that the path became or ceased to be executable or a link. */
  form?: { before?: string; after?: string };
}

interface Known {
  hash: string;
  stamp: string;
}

/** The agent may remove a link while it is being looked at. */
const linkForm = (at: Buffer): string | undefined =>
  orNothing(() => `link ${sha256(readlinkSync(at, "buffer"))}`);

async function readLarge(at: Buffer, stats: Stats): Promise<Buffer | undefined> {
  if (stats.size > MAX_READ_BYTES) return undefined;
  const relock = unlock(at, stats, READ_FILE);
  const content = await readFile(at).catch(() => undefined);
  relock();
  return content;
}

/** Keeps each version of each workspace file once, so that any turn's state can be read again. */
export class Snapshots {
  private known = new Map<string, Known>();
  private forms: Map<string, string | undefined> | undefined;
  private readonly kept = new Set<string>();
  private keptBytes = 0;

  constructor(
    private readonly workspace: FolderView,
    private readonly objects: string,
  ) {
    mkdirSync(objects, { recursive: true });
  }

  /** What changed since the last call. Only files whose size or times differ are read. */
  async take(): Promise<FileChange[]> {
    const previous = this.known;
    const known = new Map<string, Known>();
    const changes: FileChange[] = [];
    const forms = new Map<string, string | undefined>();
    for (const { kind, path, at } of this.workspace.walk()) {
      await pace();
      if (kind === "link") forms.set(path, linkForm(at));
      const stats = kind === "file" ? statsOf(at) : undefined;
      if (!stats?.isFile()) continue;
      if (stats.mode & 0o100) forms.set(path, "executable");
      const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
      const old = previous.get(path);
      const hash =
        old?.stamp === stamp ? old.hash : ((await this.keep(at, stats)) ?? sha256(stamp));
      known.set(path, { hash, stamp });
      if (hash === old?.hash) continue;
      changes.push({
        path,
        change: old ? "modified" : "created",
        before: old?.hash,
        after: hash,
        size: stats.size,
        mtime: stats.mtime.toISOString(),
      });
    }
    changes.sort((a, b) => (a.path < b.path ? -1 : 1));
    for (const [path, { hash }] of previous) {
      if (!known.has(path)) changes.push({ path, change: "deleted", before: hash });
    }
    const earlier = this.forms ?? forms;
    for (const path of new Set([...earlier.keys(), ...forms.keys()])) {
      const form = { before: earlier.get(path), after: forms.get(path) };
      if (form.before !== form.after) changes.push({ path, change: "modified", form });
    }
    this.forms = forms;
    this.known = known;
    return changes;
  }

  /** Returns the file's hash, unless it cannot be read. */
  private async keep(at: Buffer, stats: Stats): Promise<string | undefined> {
    const isLarge = stats.size > LARGE_FILE_BYTES;
    const content = isLarge ? await readLarge(at, stats) : readFound(at, stats);
    if (!content) return undefined;
    const hash = isLarge
      ? Buffer.from(await subtle.digest("SHA-256", content)).toString("hex")
      : sha256(content);
    const fits =
      content.length <= MAX_KEPT_BYTES &&
      this.keptBytes + content.length <= MAX_KEPT_TOTAL_BYTES &&
      this.kept.size < MAX_KEPT_FILES;
    if (fits && !this.kept.has(hash)) {
      writeFileSync(join(this.objects, hash), content);
      this.kept.add(hash);
      this.keptBytes += content.length;
    }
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
