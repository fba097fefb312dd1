import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { decodeText } from "@dhelix-e2e/base/input/text-file";
import { isWithin } from "./paths.ts";

const MAX_READ_BYTES = 32 * 1024 * 1024;
const DEPENDENCY_FOLDERS = new Set([".git", "node_modules", ".gradle", ".dart_tool"]);
const OUTPUT_FOLDERS = new Set(["build", "target", "dist", "coverage"]);
const BUILD_FILES = /^(package\.json|pom\.xml|build\.gradle(\.kts)?|pubspec\.yaml)$/;

/** A workspace as checks may see it. Paths are relative to its root. */
export interface FileView {
  /** Regular files, sorted, without dependencies and build output. */
  list(): string[];
  /** A folder counts. */
  exists(path: string): boolean;
  /** Undefined unless it is a regular file of up to 32 MiB. */
  readText(path: string): string | undefined;
  readBytes(path: string): Buffer | undefined;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Reads a folder that an agent has written, never through a link that leaves it. */
export class FolderView implements FileView {
  readonly root: string;

  constructor(root: string) {
    this.root = realpathSync(root);
  }

  list({ withBuildOutput = false }: { withBuildOutput?: boolean } = {}): string[] {
    const visit = (folder: string): string[] => {
      const entries = entriesOf(join(this.root, folder));
      const skipsOutput = !withBuildOutput && entries.some(({ name }) => BUILD_FILES.test(name));
      return entries.flatMap((entry) => {
        const path = posix.join(folder, entry.name);
        if (!entry.isDirectory()) return entry.isFile() ? [path] : [];
        return DEPENDENCY_FOLDERS.has(entry.name) || (skipsOutput && OUTPUT_FOLDERS.has(entry.name))
          ? []
          : visit(path);
      });
    };
    return visit("").sort();
  }

  exists(path: string): boolean {
    return this.locate(path) !== undefined;
  }

  readBytes(path: string): Buffer | undefined {
    const real = this.locate(path);
    if (real === undefined) return undefined;
    try {
      const stats = statSync(real);
      return stats.isFile() && stats.size <= MAX_READ_BYTES ? readFileSync(real) : undefined;
    } catch {
      return undefined;
    }
  }

  readText(path: string): string | undefined {
    const bytes = this.readBytes(path);
    return bytes && decodeText(bytes);
  }

  private locate(path: string): string | undefined {
    try {
      const real = realpathSync.native(join(this.root, path));
      return isWithin(this.root, real) ? real : undefined;
    } catch {
      return undefined;
    }
  }
}
