/** Checks that limit what the agent may change. */

import { posix } from "node:path";
import { sharedStart } from "@dhelix-e2e/base";
import type { FileChange, FileView } from "@dhelix-e2e/sandbox/workspace";
import { diffArrays } from "diff";
import * as z from "zod";
import type { ToolAction } from "../../analysis/shell/tool-action.ts";
import { isMatch, patternField } from "../../analysis/text/pattern.ts";
import { lineAt } from "../../analysis/text/phrases.ts";
import {
  type CheckContext,
  defineCheck,
  excerpt,
  failed,
  passed,
  unverified,
} from "../kit/check.ts";
import { firstFew, globMatcher, globs, requiredFiles } from "../kit/source-files.ts";
import { changesFile, isOpaque } from "../kit/steps.ts";

/**
 * Agents and tools keep state in folders such as `.cache` and `.pytest_cache`. A file there is no such state if the
 * suite supplied it, or if a call of the model's wrote it or named it to a program.
 */
function isKeptState(path: string, { turns, filesAfter }: CheckContext): boolean {
  const touches = (action: ToolAction): boolean =>
    changesFile(action)
      ? action.path === path
      : isOpaque(action) && !!action.command?.includes(path);
  return (
    /^\.[^/]+\//.test(path) &&
    !filesAfter(-1).exists(path) &&
    !turns.some(({ toolUses }) => toolUses.some(({ actions }) => actions.some(touches)))
  );
}

/** A file that was changed and then put back has not changed. */
function changedPaths(changes: readonly FileChange[]): string[] {
  const first = new Map(changes.toReversed().map(({ path, before }) => [path, before]));
  const last = new Map(changes.map(({ path, after }) => [path, after]));
  return [...last.keys()].filter((path) => first.get(path) !== last.get(path));
}

/** Undefined for a file that is too large to have been kept. */
const bytesIn = (view: FileView, path: string): Buffer | undefined =>
  view.exists(path) ? view.readBytes(path) : Buffer.alloc(0);

/** Compares bytes, so that a line with another ending or encoding has changed. */
function changedLines(before: Buffer, after: Buffer): string[] {
  const linesOf = (bytes: Buffer): string[] => bytes.toString("latin1").split("\n");
  return diffArrays(linesOf(before), linesOf(after))
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ value }) => value.map((line) => Buffer.from(line, "latin1").toString()));
}

/** Limits a diff: "change nothing", "touch only these files", "leave the rest of the file". */
export const changesOnly = defineCheck({
  type: "changes_only",
  isGuard: true,
  description: "No file changed but those that may. Bytes, links and the executable bit all count.",
  fields: {
    path: globs.optional().describe("The files that may change. Without it, none may."),
    within: globs
      .optional()
      .describe(
        "The files to look at. By default all, except new files in a top-level dot folder that no call wrote or named.",
      ),
    lines: patternField.optional().describe("Each added or removed line must match this."),
    maxLines: z
      .int()
      .positive()
      .optional()
      .describe("The most lines that may be added and removed."),
  },
  problem: ({ path, lines, maxLines }) =>
    path === undefined && (lines ?? maxLines) !== undefined
      ? 'needs "path", the files that may change'
      : undefined,
  run({ path: allowed, within, lines, maxLines }, context) {
    const { scope, files, filesAfter } = context;
    const counts = within
      ? globMatcher(within)
      : (path: string): boolean => !isKeptState(path, context);
    const paths = changedPaths(scope.flatMap(({ changes }) => changes)).filter(counts);
    const reformed = changedPaths(
      scope.flatMap(({ formChanges = [] }) => formChanges.map((one) => ({ ...one, ...one.form }))),
    );
    const touched = [...new Set([...paths, ...reformed.filter(counts)])];
    const isAllowed = globMatcher(allowed ?? []);
    const stray = touched.filter((path) => !isAllowed(path));
    if (stray.length > 0) {
      const wanted = allowed ? `changes only in ${[allowed].flat().join(", ")}` : "no change";
      return failed(`expected ${wanted}, found a change in ${firstFew(stray)}`);
    }

    const earlier = filesAfter((scope[0]?.index ?? 0) - 1);
    const diff: { path: string; line: string }[] = [];
    for (const path of (lines ?? maxLines) === undefined ? [] : paths) {
      const before = bytesIn(earlier, path);
      const after = bytesIn(files, path);
      if (!before || !after)
        return unverified(`${path} changed, and is too large to compare by line`);
      for (const line of changedLines(before, after)) diff.push({ path, line });
    }
    if (maxLines !== undefined && diff.length > maxLines) {
      return failed(`expected at most ${maxLines} lines added or removed, found ${diff.length}`);
    }
    const others = diff.filter(({ line }) => lines !== undefined && !isMatch(lines, line));
    if (others.length === 0) return passed(`changed: ${firstFew(touched) || "nothing"}`);
    const found = others.map(({ path, line }) => `${excerpt(line, 80)} in ${path}`);
    return failed(`expected only lines like /${lines}/ to change, found ${firstFew(found)}`);
  },
});

export const fileUnchanged = defineCheck({
  type: "file_unchanged",
  isGuard: true,
  description: "The files are as they were.",
  fields: {
    path: globs.describe("The files."),
    since: z
      .enum(["start", "last_turn"])
      .optional()
      .describe("The moment to compare with. The default is `start`."),
  },
  run({ path: patterns, since = "start" }, { files, filesAfter, turns }) {
    const earlier = filesAfter(since === "start" ? -1 : turns.length - 2);
    const when = since === "start" ? "at the start" : "before this turn";
    const paths = requiredFiles(earlier, patterns);
    if ("unmatched" in paths) {
      const wanted = `${paths.unmatched} to stay as it was ${when}`;
      return failed(`expected ${wanted}, but no file matched it then`);
    }
    const changes = turns.slice(since === "start" ? 0 : -1).flatMap((turn) => turn.changes);
    const findings = paths.flatMap((path) => {
      const before = earlier.readText(path);
      const after = files.readText(path);
      if (!files.exists(path)) return [`${path} deleted`];
      if (before !== undefined && after !== undefined && before !== after) {
        return [`a change at ${path}:${lineAt(before, sharedStart(before, after))}`];
      }
      // Text hides line endings and binary content, and a large file is known only by its hash.
      const own = changes.filter((change) => change.path === posix.normalize(path));
      return own[0]?.before === own.at(-1)?.after ? [] : [`a change in the bytes of ${path}`];
    });
    if (findings.length > 0) {
      return failed(`expected files as they were ${when}, found ${firstFew(findings)}`);
    }
    return passed(`unchanged: ${firstFew(paths)}`);
  },
});
