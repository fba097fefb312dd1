/** Notices, from outside, which programs of a container are no longer those that it started with. */
import { lstatSync, readdirSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { orNothing, unique } from "@dhelix-e2e/base";
import { resolveInside } from "../confinement/image-root.ts";

/** What a file is at one moment. No process inside can set the time of a change back. */
type Stamp = string | undefined;

export class ProgramWatch {
  /** `root` shows the container's files, and `path` is its PATH. */
  constructor(
    private readonly root: string,
    private readonly path: string,
  ) {}

  private stampAt(resolved: string | undefined): Stamp {
    if (resolved === undefined) return undefined;
    const stats = orNothing(() => lstatSync(join(this.root, resolved), { bigint: true }));
    return stats && `${resolved} ${stats.ctimeNs} ${stats.size}`;
  }

  private get folders(): string[] {
    const named = this.path.split(":").filter(isAbsolute);
    return unique(named.flatMap((folder) => resolveInside(this.root, folder) ?? []));
  }

  /** Follows links. A bare name stands for every file of that name on the PATH. */
  private stampOf(name: string): string {
    const paths = isAbsolute(name) ? [name] : this.folders.map((folder) => join(folder, name));
    return paths.flatMap((path) => this.stampAt(resolveInside(this.root, path)) ?? []).join();
  }

  /** The first of each name on the PATH. Links are not followed, since most lead to another of them. */
  private stampsOnPath(): Map<string, Stamp> {
    const stamps = new Map<string, Stamp>();
    for (const folder of this.folders) {
      for (const name of orNothing(() => readdirSync(join(this.root, folder))) ?? []) {
        if (!stamps.has(name)) stamps.set(name, this.stampAt(join(folder, name)));
      }
    }
    return stamps;
  }

  /** Returns a function that lists those of `names` that have since been made, changed or removed. */
  follow(names: readonly string[]): () => string[] {
    const before = names.map((name) => this.stampOf(name));
    return () => names.filter((name, at) => this.stampOf(name) !== before[at]);
  }

  /** Likewise for all that is now on the PATH. A program with a new name replaces nothing. */
  followPath(): () => string[] {
    const before = this.stampsOnPath();
    return () => {
      const now = this.stampsOnPath();
      return [...before.keys()].filter((name) => now.get(name) !== before.get(name)).sort();
    };
  }
}
