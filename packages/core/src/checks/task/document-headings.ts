import { nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { defineCheck, failed, passed } from "../kit/check.ts";

export const withoutCodeBlocks = (markdown: string, standIn = ""): string =>
  markdown.replace(/^ {0,3}(```|~~~).*?(?:^ {0,3}\1|$(?![\s\S]))/gms, standIn);

/** The titles that have some text below them, in their own section or a subsection. */
export function filledHeadings(markdown: string): string[] {
  const open: { level: number; title: string }[] = [];
  const filled = new Set<string>();
  for (const line of withoutCodeBlocks(markdown, "code").split("\n")) {
    const [, marks, title = ""] = /^ {0,3}(#{1,6})\s(.*)/.exec(line) ?? [];
    if (marks) {
      while ((open.at(-1)?.level ?? 0) >= marks.length) open.pop();
      const bare = title.replace(/[#*_`:]|^[\d.\s]+/g, "");
      open.push({ level: marks.length, title: bare.trim().toLowerCase() });
    } else if (/[\p{L}\p{N}]/u.test(line)) for (const section of open) filled.add(section.title);
  }
  return [...filled];
}

export const documentHeadings = defineCheck({
  type: "document_headings",
  fields: { path: workspacePath, headings: z.array(nonEmptyText).min(1) },
  run({ path, headings }, { files }) {
    const text = files.readText(path);
    if (text === undefined) return failed(`${path} does not exist`);
    const found = filledHeadings(text);
    const missing = headings.filter((heading) => !found.includes(heading.toLowerCase()));
    if (missing.length > 0) {
      return failed(`${path} has no section with text under: ${missing.join(", ")}`);
    }
    return passed(`${path} has text under all ${headings.length} headings`);
  },
});
