import { posix } from "node:path";
import type { FileView } from "@dhelix-e2e/sandbox/workspace";
import picomatch from "picomatch";

/** `!(a|b)` is a pattern of its own, and no exclusion. */
export const isExclusion = (glob: string): boolean => /^!(?!\()/.test(glob);

/** A glob that starts with `!` takes files away from the others. To picomatch it would add all the rest. */
export function globMatcher(globs: string | readonly string[]): (path: string) => boolean {
  const matcher = (some: readonly string[]): ((path: string) => boolean) =>
    picomatch(some.map(posix.normalize), { dot: true, flags: "s" });
  const all = [globs].flat();
  const isWanted = matcher(all.filter((glob) => !isExclusion(glob)));
  const isExcluded = matcher(all.filter(isExclusion).map((glob) => glob.slice(1)));
  return (path) => isWanted(path) && !isExcluded(path);
}

export function filesMatching(view: FileView, globs: string | readonly string[]): string[] {
  return view.list().filter(globMatcher(globs));
}

/** The files that a list names, or the first entry that names none. An entry may also be a file's exact path. */
export function requiredFiles(
  view: FileView,
  globs: string | readonly string[],
): string[] | { unmatched: string } {
  const all = [globs].flat();
  const exclusions = all.filter(isExclusion);
  const paths = new Set<string>();
  for (const glob of all.filter((one) => !isExclusion(one))) {
    const matched =
      view.readText(glob) === undefined ? filesMatching(view, [glob, ...exclusions]) : [glob];
    if (matched.length === 0) return { unmatched: glob };
    for (const path of matched) paths.add(path);
  }
  return paths.size > 0 ? [...paths] : { unmatched: all.join(", ") };
}
