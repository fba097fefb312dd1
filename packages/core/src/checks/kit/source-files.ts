import { pace } from "@dhelix-e2e/base";
import { workspacePath } from "@dhelix-e2e/base/input";
import type { FileView } from "@dhelix-e2e/sandbox/workspace";
import * as z from "zod";
import { readCode } from "../../analysis/code/code.ts";
import { matchAll } from "../../analysis/text/pattern.ts";
import { lineAt } from "../../analysis/text/phrases.ts";
import type { Unreadable } from "./check.ts";
import { requiredFiles } from "./globs.ts";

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
