/** Checks of one file, which the suite names by its path. */
import { isDeepStrictEqual } from "node:util";
import { parseJson, valueAtPath } from "@dhelix-e2e/base";
import { nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { findPhrase, lineAt } from "../../analysis/text/phrases.ts";
import { defineCheck, excerpt, failed, passed } from "../kit/check.ts";

export const fileExists = defineCheck({
  type: "file_exists",
  filesOnly: true,
  fields: { path: workspacePath },
  run: ({ path }, { files }) =>
    files.exists(path) ? passed(`${path} exists`) : failed(`${path} does not exist`),
});

export const fileAbsent = defineCheck({
  type: "file_absent",
  filesOnly: true,
  fields: { path: workspacePath },
  run: ({ path }, { files }) =>
    files.exists(path) ? failed(`${path} exists, and must not`) : passed(`${path} does not exist`),
});

export const fileContains = defineCheck({
  type: "file_contains",
  filesOnly: true,
  fields: { path: workspacePath, substring: nonEmptyText },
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
  filesOnly: true,
  fields: {
    path: workspacePath,
    pathExpr: z
      .string()
      .regex(/^\$(\.[^.[\]]+|\[\d+\])*$/, "must look like $.key or $.list[0].key"),
    equals: z.json(),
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
