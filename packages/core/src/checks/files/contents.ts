/** Checks of what files hold: one that the suite names by its path, or all that its globs match. */

import { isDeepStrictEqual } from "node:util";
import { parseJson, valueAtPath } from "@dhelix-e2e/base";
import { nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { MAX_MATCHES, patternField } from "../../analysis/text/pattern.ts";
import { findPhrase, lineAt } from "../../analysis/text/phrases.ts";
import { defineCheck, excerpt, failed, passed } from "../kit/check.ts";
import { firstFew, globs, matchesIn, type SourceFile, sourceFiles } from "../kit/source-files.ts";

export const fileExists = defineCheck({
  type: "file_exists",
  description: "The file or folder exists.",
  filesOnly: true,
  fields: { path: workspacePath.describe("The file or folder.") },
  run: ({ path }, { files }) =>
    files.exists(path) ? passed(`${path} exists`) : failed(`${path} does not exist`),
});

export const fileAbsent = defineCheck({
  type: "file_absent",
  isGuard: true,
  description: "No such file or folder exists.",
  filesOnly: true,
  fields: { path: workspacePath.describe("The file or folder.") },
  run: ({ path }, { files }) =>
    files.exists(path) ? failed(`${path} exists, and must not`) : passed(`${path} does not exist`),
});

export const fileContains = defineCheck({
  type: "file_contains",
  description: "The file holds a text.",
  filesOnly: true,
  fields: {
    path: workspacePath.describe("The file."),
    substring: nonEmptyText.describe(
      "The text, in this letter case. A number or a sum is matched whole, so `5` is not found in `5000`.",
    ),
  },
  run({ path, substring }, { files }) {
    const wanted = `expected ${excerpt(substring)} in ${path}`;
    const text = files.readText(path)?.normalize("NFC");
    if (text === undefined) return failed(`${wanted}, but there is no such file`);
    const phrase = substring.normalize("NFC");
    const [whole] = findPhrase(text, phrase);
    if (whole !== undefined) {
      return passed(`${path}:${lineAt(text, whole)} contains ${excerpt(substring)}`);
    }
    if (!text.includes(phrase)) return failed(`${wanted}, found ${excerpt(text)}`);
    const line = lineAt(text, text.indexOf(phrase));
    const content = excerpt(text.split("\n")[line - 1]?.trim() ?? "");
    return failed(
      `${wanted}, found it only within a longer number or expression at line ${line}: ${content}`,
    );
  },
});

export const fileContainsJson = defineCheck({
  type: "file_contains_json",
  description: "A value in a JSON file is as stated.",
  filesOnly: true,
  fields: {
    path: workspacePath.describe("The file."),
    pathExpr: z
      .string()
      .regex(/^\$(\.[^.[\]]+|\[\d+\])*$/, "must look like $.key or $.list[0].key")
      .describe("The value's place, such as `$.key` or `$.list[0].key`."),
    equals: z.json().describe("What it must strictly equal."),
  },
  run({ path, pathExpr, equals }, { files }) {
    const wanted = `${pathExpr} in ${path} to be ${JSON.stringify(equals)}`;
    const text = files.readText(path);
    if (text === undefined) return failed(`expected ${wanted}, but there is no such file`);
    const json = parseJson(text);
    if (json === undefined) return failed(`expected ${wanted}, but the file is not JSON`);
    const data = { expected: equals, actual: valueAtPath(json, pathExpr) };
    if (isDeepStrictEqual(data.actual, equals)) {
      return passed(`${pathExpr} in ${path} is ${JSON.stringify(equals)}`, data);
    }
    return failed(`expected ${wanted}, found ${JSON.stringify(data.actual) ?? "nothing"}`, data);
  },
});

const fields = {
  path: globs.describe("The files to search."),
  pattern: patternField.describe("What to search for."),
  ignoreCase: z.boolean().optional().describe("Letter case does not matter."),
  includeComments: z.boolean().optional().describe("Comments in source files are searched too."),
};

function findingsIn(files: readonly SourceFile[], pattern: string, ignoreCase?: boolean): string[] {
  const matches = matchesIn(files, pattern, ignoreCase);
  return matches.map(({ match, place }) => `${excerpt(match[0], 60)} at ${place}`);
}

const namesOf = (files: readonly SourceFile[]): string => firstFew(files.map(({ path }) => path));

export const patternPresent = defineCheck({
  type: "pattern_present",
  description: "A pattern matches in the files.",
  filesOnly: true,
  fields: {
    ...fields,
    min: z
      .int()
      .positive()
      .max(MAX_MATCHES)
      .optional()
      .describe("The fewest matches over all the files. The default is 1."),
  },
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
  description: "A pattern matches nowhere in the files.",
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
