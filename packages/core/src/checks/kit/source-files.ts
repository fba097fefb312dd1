/** The files that a suite's globs name, and what its patterns find in them. */

import { posix } from "node:path";
import { pace } from "@dhelix-e2e/base";
import { workspacePath } from "@dhelix-e2e/base/input";
import type { FileView } from "@dhelix-e2e/sandbox/workspace";
import picomatch from "picomatch";
import * as z from "zod";
import { readCode } from "../../analysis/code/code.ts";
import { matchAll } from "../../analysis/text/pattern.ts";
import { lineAt } from "../../analysis/text/phrases.ts";
import type { Unreadable } from "./check.ts";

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

const MAX_LISTED = 5;

/** A path or a glob, or a list of them. */
export const globs = z.union([workspacePath, z.array(workspacePath).min(1)]);

export interface SourceFile {
  path: string;
  text: string;
}

/** The files that `patterns` name, or why they cannot all be looked at. Each pattern must match something. */
export async function sourceFiles(
  view: FileView,
  patterns: string | readonly string[],
  { includeComments = false }: { includeComments?: boolean } = {},
): Promise<SourceFile[] | Unreadable> {
  const paths = requiredFiles(view, patterns);
  if ("unmatched" in paths) return { problem: `no file matches ${paths.unmatched}` };
  const files: SourceFile[] = [];
  for (const path of paths) {
    await pace();
    const text = view.readText(path);
    if (text === undefined) return { problem: `${path} is too large to read` };
    const shown = includeComments ? text : (await readCode(path, text)).withoutComments;
    files.push({ path, text: shown });
  }
  return files;
}

/** The matches of a suite's pattern, each with its file and its place, such as `a.js:3`. */
export function matchesIn(
  files: readonly SourceFile[],
  pattern: string,
  ignoreCase?: boolean,
): { path: string; place: string; match: RegExpExecArray }[] {
  const texts = files.map(({ text }) => text);
  const matches = matchAll(pattern, texts, ignoreCase);
  return files.flatMap(({ path, text }, at) =>
    (matches[at] ?? []).map((match) => ({
      path,
      place: `${path}:${lineAt(text, match.index)}`,
      match,
    })),
  );
}

/** The first few findings, for a message. */
export function firstFew(findings: readonly string[]): string {
  const more = findings.length - MAX_LISTED;
  return findings.slice(0, MAX_LISTED).join("; ") + (more > 0 ? `; and ${more} more` : "");
}
