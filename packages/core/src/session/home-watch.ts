/** Finds where an agent keeps its conversation, by what a turn adds to the files below its HOME. No name is read. */
import { isUtf8 } from "node:buffer";
import { closeSync, constants, openSync, readSync, type Stats, truncateSync } from "node:fs";
import { orNothing, pace } from "@dhelix-e2e/base";
import { MAX_READ_BYTES, statsOf, walk } from "@dhelix-e2e/sandbox/workspace";

/** So much of a file's end tells whether it was appended to, or written anew. */
const END_BYTES = 64;
const NEWLINE = 10;

interface HomeFile {
  path: string;
  at: Buffer;
  stats: Stats;
}

/** The agent may be at work, and may have put a link or a pipe in the file's place. */
function readPart(at: Buffer, from: number, to: number): Buffer {
  const part = Buffer.alloc(to - from);
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const descriptor = orNothing(() => openSync(at, flags));
  if (descriptor === undefined) return Buffer.alloc(0);
  const length = orNothing(() => readSync(descriptor, part, 0, part.length, from));
  closeSync(descriptor);
  return part.subarray(0, length ?? 0);
}

const endOf = (at: Buffer, size: number): Buffer =>
  readPart(at, Math.max(0, size - END_BYTES), size);

/** The longest stretch of a text that no format needs to escape. */
function plainStretchOf(text: string): string {
  const stretches = text.match(/[\p{L}\p{N} .,-]+/gu) ?? [];
  return stretches.reduce((a, b) => (b.length > a.length ? b : a), "").trim();
}

const holdsAll = (bytes: Buffer, texts: readonly string[]): boolean =>
  texts.every((text) => bytes.includes(plainStretchOf(text)));

export class HomeWatch {
  private readonly before = new Map<string, { stats: Stats; end: Buffer }>();

  constructor(private readonly root: string) {}

  /** The other methods speak of what has happened since. */
  async beginTurn(): Promise<void> {
    this.before.clear();
    for (const { path, at, stats } of this.files()) {
      this.before.set(path, { stats, end: endOf(at, stats.size) });
      await pace();
    }
  }

  /** Whether some file has grown by all these texts. */
  hasGained(texts: readonly string[]): boolean {
    for (const file of this.files()) if (holdsAll(this.growthOf(file), texts)) return true;
    return false;
  }

  /**
   * Cuts the last line in half in each text file to which all these texts were appended, and returns the paths.
   * A transcript cannot be told from a log that quotes it, so both are cut. The agent must not be running.
   */
  tear(texts: readonly string[]): string[] {
    const torn: string[] = [];
    for (const file of this.files()) {
      const added = this.growthOf(file);
      const isText = added.length > 1 && isUtf8(added) && !added.includes(0);
      if (!isText || !holdsAll(added, texts) || !this.wasAppendedTo(file)) continue;
      const lastLineLength = added.length - (added.lastIndexOf(NEWLINE, -2) + 1);
      truncateSync(file.at, file.stats.size - Math.ceil(lastLineLength / 2));
      torn.push(file.path);
    }
    return torn.sort();
  }

  /** A file that is new, or has taken another's place, may have been written in a way that no crash can tear. */
  private wasAppendedTo({ path, at, stats }: HomeFile): boolean {
    const old = this.before.get(path);
    if (old?.stats.ino !== stats.ino || old.stats.birthtimeMs !== stats.birthtimeMs) return false;
    return endOf(at, old.stats.size).equals(old.end);
  }

  private growthOf({ path, at, stats: { size } }: HomeFile): Buffer {
    const from = this.before.get(path)?.stats.size ?? 0;
    return size > from && size - from <= MAX_READ_BYTES
      ? readPart(at, from, size)
      : Buffer.alloc(0);
  }

  private *files(): Generator<HomeFile> {
    for (const { kind, path, at } of walk(Buffer.from(this.root), { needed: 0 })) {
      const stats = kind === "file" ? statsOf(at) : undefined;
      if (stats?.isFile()) yield { path, at, stats };
    }
  }
}
