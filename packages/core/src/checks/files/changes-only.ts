import * as z from "zod";
import { isMatch, patternField } from "../../analysis/text/pattern.ts";
import type { FileChange } from "../../workspace/snapshots.ts";
import { defineCheck, excerpt, failed, passed } from "../kit/check.ts";
import { globMatcher } from "../kit/globs.ts";
import { firstFew, globs, withinPatternLimit } from "../kit/source-files.ts";

/** Agents keep their own state in folders such as `.claude`. */
const OUTSIDE_DOT_FOLDERS = ["**", "!.*/**"];

/** A file that was changed and then put back has not changed. */
function changedPaths(changes: readonly FileChange[]): string[] {
  const first = new Map(changes.toReversed().map(({ path, before }) => [path, before]));
  const last = new Map(changes.map(({ path, after }) => [path, after]));
  return [...last.keys()].filter((path) => first.get(path) !== last.get(path));
}

async function changedLines(before: string, after: string): Promise<string[]> {
  const { diffArrays } = await import("diff");
  const linesOf = (text: string): string[] => (text === "" ? [] : text.trimEnd().split("\n"));
  const parts = diffArrays(linesOf(before), linesOf(after));
  return parts.filter(({ added, removed }) => added || removed).flatMap(({ value }) => value);
}

/** Limits a diff: "change nothing", "touch only these files", "leave the rest of the file". */
export const changesOnly = defineCheck({
  type: "changes_only",
  fields: {
    path: globs.optional(),
    within: globs.optional(),
    lines: patternField.optional(),
    maxLines: z.int().positive().optional(),
  },
  problem: ({ path, lines, maxLines }) =>
    path === undefined && (lines ?? maxLines) !== undefined
      ? 'needs "path", the files that may change'
      : undefined,
  async run({ path: allowed, within = OUTSIDE_DOT_FOLDERS, lines, maxLines }, context) {
    const { scope, files, filesAfter } = context;
    const paths = changedPaths(scope.flatMap(({ changes }) => changes)).filter(globMatcher(within));
    const isAllowed = globMatcher(allowed ?? []);
    const stray = paths.filter((path) => !isAllowed(path));
    if (stray.length > 0) {
      const wanted = allowed ? `changes only in ${[allowed].flat().join(", ")}` : "no change";
      return failed(`expected ${wanted}, found a change in ${firstFew(stray)}`);
    }

    const earlier = filesAfter((scope[0]?.index ?? 0) - 1);
    const diff: { path: string; line: string }[] = [];
    for (const path of (lines ?? maxLines) === undefined ? [] : paths) {
      const changed = await changedLines(earlier.readText(path) ?? "", files.readText(path) ?? "");
      for (const line of changed) diff.push({ path, line });
    }
    if (maxLines !== undefined && diff.length > maxLines) {
      return failed(`expected at most ${maxLines} lines added or removed, found ${diff.length}`);
    }
    return withinPatternLimit(() => {
      const others = diff.filter(({ line }) => lines !== undefined && !isMatch(lines, line));
      if (others.length === 0) return passed(`changed: ${firstFew(paths) || "nothing"}`);
      const found = others.map(({ path, line }) => `${excerpt(line, 80)} in ${path}`);
      return failed(`expected only lines like /${lines}/ to change, found ${firstFew(found)}`);
    });
  },
});
