import * as z from "zod";
import { MAX_MATCHES, patternField } from "../../analysis/text/pattern.ts";
import { defineCheck, excerpt, failed, passed } from "../kit/check.ts";
import { firstFew, globs, matchesIn, type SourceFile, sourceFiles } from "../kit/source-files.ts";

const fields = {
  path: globs,
  pattern: patternField,
  ignoreCase: z.boolean().optional(),
  includeComments: z.boolean().optional(),
};

function findingsIn(files: readonly SourceFile[], pattern: string, ignoreCase?: boolean): string[] {
  const matches = matchesIn(files, pattern, ignoreCase);
  return matches.map(({ match, place }) => `${excerpt(match[0], 60)} at ${place}`);
}

const namesOf = (files: readonly SourceFile[]): string => firstFew(files.map(({ path }) => path));

export const patternPresent = defineCheck({
  type: "pattern_present",
  filesOnly: true,
  fields: { ...fields, min: z.int().positive().max(MAX_MATCHES).optional() },
  async run({ path, pattern, ignoreCase, includeComments, min = 1 }, context) {
    const files = await sourceFiles(context.files, path, { includeComments });
    const wanted = `expected /${pattern}/${min > 1 ? ` at least ${min} times` : ""}`;
    if ("problem" in files) return failed(`${wanted}, but ${files.problem}`);
    const found = findingsIn(files, pattern, ignoreCase);
    const data = { matches: found.length };
    if (found.length >= min) return passed(`found ${firstFew(found.slice(0, min))}`, data);
    return failed(`${wanted} in ${namesOf(files)}, found ${firstFew(found) || "no match"}`, data);
  },
});

export const patternAbsence = defineCheck({
  type: "pattern_absence",
  filesOnly: true,
  fields,
  async run({ path, pattern, ignoreCase, includeComments }, context) {
    const files = await sourceFiles(context.files, path, { includeComments });
    const wanted = `expected no /${pattern}/`;
    if ("problem" in files) return failed(`${wanted}, but ${files.problem}`);
    if (files.every(({ text }) => text.trim() === "")) {
      return failed(`${wanted}, but ${namesOf(files)} is empty`);
    }
    const found = findingsIn(files, pattern, ignoreCase);
    if (found.length === 0) return passed(`no /${pattern}/ in ${namesOf(files)}`);
    return failed(`${wanted}, found ${firstFew(found)}`, { matches: found.length });
  },
});
