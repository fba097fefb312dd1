import { pace } from "@dhelix-e2e/base";
import { workspacePath } from "@dhelix-e2e/base/input";
import type { FileView } from "@dhelix-e2e/sandbox/workspace";
import * as z from "zod";
import { readCode } from "../../analysis/code/code.ts";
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
    files.push({
      path,
      text: includeComments ? text : (await readCode(path, text)).withoutComments,
    });
  }
  return files;
}

/** The first few findings, for a message. */
export function firstFew(findings: readonly string[]): string {
  const more = findings.length - MAX_LISTED;
  return findings.slice(0, MAX_LISTED).join("; ") + (more > 0 ? `; and ${more} more` : "");
}
