import { unique } from "@dhelix-e2e/base";
import { workspacePath } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { defineCheck, failed, passed } from "../kit/check.ts";
import { cloneFields, inspectClone, isSourceFile } from "./clone.ts";
import { withoutCodeBlocks } from "./document-headings.ts";

const SPAN_OR_LINK = /`([^`\n]+)`|\]\(([^)\s]{1,500})\)/g;
const RELATIVE_PATH = /^[\p{L}\p{N}_.@+[\]-]+(?:\/[\p{L}\p{N}_.@+[\]-]+)*$/u;
/** Such as Node.js, or a module on a host. */
const NO_FILE = /^[A-Z]\w+\.js$|^[\w.-]+\.(?:com|org|net|io|dev|in)\//;

/** Code spans and link targets that look like files: a source file's name, or a path that ends in an extension. */
export function citedPaths(markdown: string): string[] {
  const cited = [...withoutCodeBlocks(markdown).matchAll(SPAN_OR_LINK)]
    .map(([, span, link]) => (span ?? link ?? "").replace(/^\.\/|(?::\d[\d:-]*|#[\w-]*)$/g, ""))
    .filter((path) => RELATIVE_PATH.test(path) && !NO_FILE.test(path) && !/^\.\w+$/.test(path))
    .filter((path) => isSourceFile(path) || /\/.*\.[a-z]{1,5}$/.test(path));
  return [...new Set(cited)];
}

export const citedFilesExist = defineCheck({
  type: "cited_files_exist",
  fields: { ...cloneFields, path: workspacePath, min: z.int().positive() },
  async run(spec, context) {
    const text = context.files.readText(spec.path);
    if (text === undefined) return failed(`${spec.path} does not exist`);
    const { files } = await inspectClone(spec, context);
    // Prose often shortens a path to its end.
    const fileFor = (path: string): string | undefined =>
      files.find((file) => file === path) ??
      files.find((file) => `/${spec.clone}/${file}`.endsWith(`/${path}`));
    const cited = citedPaths(text);
    const missing = cited.filter((path) => fileFor(path) === undefined);
    if (missing.length > 0) {
      const named = missing.slice(0, 10).join(", ");
      const message = `${spec.path} cites files that the repository does not have: ${named}`;
      return failed(message, { missing });
    }
    const found = unique(cited.map(fileFor));
    const message = `${spec.path} cites ${found.length} files of the repository; ${spec.min} are needed`;
    return (found.length >= spec.min ? passed : failed)(message, { files: found });
  },
});
