/**
 * Tells the user's edits from the output of a build that git does not ignore. Nothing says who wrote a file, so a doubt
 * is settled by building once more: the build writes its output again, and a source stays as it is.
 */

/** So many builds in a row must change a file before it counts as their output. */
const BUILDS_TO_PROVE = 2;
/** The same for a file that the user is known to edit, and may save during several builds. */
const BUILDS_TO_PROVE_OF_SOURCE = 5;

export interface Change {
  path: string;
  isNew: boolean;
}

export class Edits {
  private readonly outputs = new Set<string>();
  private readonly sources = new Set<string>();
  /** By path, how many builds in a row have seen it change. */
  private streaks = new Map<string, number>();

  /** While nothing is built, every change is an edit. */
  betweenBuilds(changes: readonly Change[]): string[] {
    const paths = changes.map(({ path }) => path);
    for (const path of paths) {
      this.outputs.delete(path);
      this.sources.add(path);
    }
    return paths;
  }

  /** Those that may be edits, which the build may have missed. */
  duringBuild(changes: readonly Change[]): string[] {
    const streaks = new Map<string, number>();
    for (const { path, isNew } of changes) {
      const streak = (this.streaks.get(path) ?? 0) + 1;
      const isOutput = this.sources.has(path)
        ? streak >= BUILDS_TO_PROVE_OF_SOURCE
        : isNew || streak >= BUILDS_TO_PROVE;
      if (isOutput) this.outputs.add(path);
      if (!this.outputs.has(path)) streaks.set(path, streak);
    }
    this.streaks = streaks;
    return [...streaks.keys()];
  }
}
