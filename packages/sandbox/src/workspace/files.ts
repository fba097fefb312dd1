import { readFileSync, realpathSync, type Stats } from "node:fs";
import { join } from "node:path";
import { codeOf, orNothing, pace } from "@dhelix-e2e/base";
import { decodeText } from "@dhelix-e2e/base/input";
import picomatch from "picomatch";
import { bytesOf } from "./names.ts";
import { isWithin } from "./paths.ts";
import { approach, type Found, READ_FILE, statsOf, unlock, walk } from "./walk.ts";

export const MAX_READ_BYTES = 32 * 1024 * 1024;
/** Four times what most programs can open. Without a limit, a list of nested files would grow with the square of its length. */
const MAX_PATH_LENGTH = 16_384;
const DEPENDENCY_FOLDERS = new Set([".git", "node_modules", ".gradle", ".dart_tool", ".venv"]);
const OUTPUT_FOLDERS = new Set(["build", "target", "dist", "coverage"]);
const BUILD_FILES = [
  "package.json",
  "pom.xml",
  "build.gradle",
  "build.gradle.kts",
  "pubspec.yaml",
  "Cargo.toml",
];

/** A workspace as checks may see it. Paths are relative to its root. */
export interface FileView {
  /** Regular files, sorted, without dependencies and build output. */
  list(): string[];
  /** A folder counts. */
  exists(path: string): boolean;
  /** Undefined unless it is a regular file of up to 32 MiB. */
  readText(path: string): string | undefined;
  readBytes(path: string): Buffer | undefined;
  /** Whether links lead both paths to one file. */
  isSameFile?(one: string, other: string): boolean;
}

/** An agent has written something that cannot be graded, which fails its session. */
export class UngradableWorkspace extends Error {}

/** Undefined unless it is a regular file of up to 32 MiB. */
export function readFound(at: Buffer, stats: Stats | undefined = statsOf(at)): Buffer | undefined {
  if (!stats?.isFile() || stats.size > MAX_READ_BYTES) return undefined;
  const relock = unlock(at, stats, READ_FILE);
  const content = orNothing(() => readFileSync(at));
  relock();
  return content;
}

/** Reads a folder that an agent has written, never through a link that leaves it. */
export class FolderView implements FileView {
  readonly root: string;
  private listed: string[] | undefined;

  /** `unlisted` are globs of files that every walk passes over. */
  constructor(
    root: string,
    readonly unlisted: readonly string[] = [],
  ) {
    this.root = realpathSync(root);
  }

  /** The steps of a walk past dependencies and build output. Throws UngradableWorkspace. */
  *walk({ needed }: { needed?: number } = {}): Generator<Found> {
    const skips = (name: string, hasSibling: (name: string) => boolean): boolean =>
      DEPENDENCY_FOLDERS.has(name) || (OUTPUT_FOLDERS.has(name) && BUILD_FILES.some(hasSibling));
    const isUnlisted = picomatch(
      this.unlisted.flatMap((glob) => [glob, `${glob}/**`]),
      { dot: true },
    );
    for (const found of walk(Buffer.from(this.root), { skips, needed })) {
      if (found.kind === "file" && isUnlisted(found.path)) continue;
      if (found.kind === "file" && found.path.length > MAX_PATH_LENGTH) {
        throw new UngradableWorkspace(
          `A file in the workspace has a path of more than ${MAX_PATH_LENGTH} characters.`,
        );
      }
      yield found;
    }
  }

  list(): string[] {
    if (this.listed) return [...this.listed];
    const paths: string[] = [];
    for (const { kind, path } of this.walk()) if (kind === "file") paths.push(path);
    return paths.sort();
  }

  /** A view whose list is made once, now, without holding up other sessions. */
  async withList(): Promise<FolderView> {
    const paths: string[] = [];
    for (const { kind, path } of this.walk()) {
      if (kind === "file") paths.push(path);
      await pace();
    }
    const view = new FolderView(this.root, this.unlisted);
    view.listed = paths.sort();
    return view;
  }

  exists(path: string): boolean {
    return this.withFile(path, statsOf) !== undefined;
  }

  readBytes(path: string): Buffer | undefined {
    return this.withFile(path, readFound);
  }

  readText(path: string): string | undefined {
    const bytes = this.readBytes(path);
    return bytes && decodeText(bytes);
  }

  isSameFile(one: string, other: string): boolean {
    const [first, second] = [one, other].map((path) => this.withFile(path, (real) => real));
    return first !== undefined && second?.equals(first) === true;
  }

  private withFile<T>(path: string, work: (at: Buffer) => T): T | undefined {
    let real: Buffer;
    try {
      real = realpathSync.native(bytesOf(join(this.root, path)), "buffer");
    } catch (error) {
      if (codeOf(error) !== "EACCES" && codeOf(error) !== "ENAMETOOLONG") return undefined;
      const { at, leave } = approach(this.root, path);
      try {
        return at && work(at);
      } finally {
        leave();
      }
    }
    return isWithin(this.root, real.toString()) ? work(real) : undefined;
  }
}
