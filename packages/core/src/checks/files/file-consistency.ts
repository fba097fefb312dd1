import type { Group } from "@dhelix-e2e/base";
import { nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { patternField } from "../../analysis/text/pattern.ts";
import { findPhrase } from "../../analysis/text/phrases.ts";
import {
  givesValue,
  isDataFile,
  type Statement,
  statementsOf,
} from "../../analysis/text/settings.ts";
import type { CheckOutcome } from "../../domain/check-result.ts";
import { type Check, defineCheck, excerpt, failed, passed } from "../kit/check.ts";
import { firstFew, matchesIn, type SourceFile, sourceFiles } from "../kit/source-files.ts";

const lastPart = (key: string): string => key.slice(key.lastIndexOf(".") + 1);

/** Takes "The timeout is set to 5". */
function proseGives(line: string, key: string, value: string): boolean {
  const [at] = findPhrase(line, lastPart(key), { words: true });
  if (at === undefined) return false;
  const rest = line
    .slice(at + lastPart(key).length)
    .replace(/^[\s`*"':=]*(is |of )?(set to )?/, "");
  return givesValue(rest, value, { inProse: true });
}

/** How `file` disagrees about each of the settings. */
function disagreements(settings: readonly Statement[], { path, text }: SourceFile): string[] {
  const statements = statementsOf(path, text);
  const isUnique = (name: string): boolean =>
    settings.filter(({ key }) => lastPart(key) === name).length === 1;
  return settings.flatMap(({ key, value }) => {
    const names = isUnique(lastPart(key)) ? [key, lastPart(key)] : [key];
    const wanted = `expected ${key} to be ${excerpt(value)} in ${path}`;
    const stated = statements.filter((statement) => names.includes(statement.key));
    const agrees = (one: Statement): boolean =>
      isDataFile(path) ? one.value === value : givesValue(one.value, value);
    const wrong = stated.find((one) => !agrees(one));
    if (wrong) {
      return [`${wanted}${wrong.line ? `:${wrong.line}` : ""}, found ${excerpt(wrong.value, 60)}`];
    }
    if (stated.length > 0) return [];
    const inProse =
      !isDataFile(path) && text.split("\n").some((line) => proseGives(line, key, value));
    return inProse ? [] : [`${wanted}, which gives it no value`];
  });
}

function compareSettings(files: Group<SourceFile>, keys: string[] | undefined): CheckOutcome {
  const dataFile = files.find(({ path }) => isDataFile(path)) ?? files[0];
  const all = statementsOf(dataFile.path, dataFile.text);
  const missing = (keys ?? []).filter((key) => !all.some((setting) => setting.key === key));
  if (all.length === 0 || missing.length > 0) {
    const wanted = missing.join(", ") || "named values";
    return failed(`expected ${wanted} in ${dataFile.path}, found none`);
  }
  const settings = all.filter(({ key }) => keys?.includes(key) ?? true);
  const others = files.filter((file) => file !== dataFile);
  const problems = others.flatMap((file) => disagreements(settings, file));
  if (problems.length > 0) return failed(`going by ${dataFile.path}, ${firstFew(problems)}`);
  const names = files.map(({ path }) => path).join(" and ");
  return passed(`${names} agree on ${firstFew(settings.map(({ key }) => key))}`);
}

function compareMatches(files: readonly SourceFile[], pattern: string): CheckOutcome {
  const found = matchesIn(files, pattern).map((one) => ({
    ...one,
    value: one.match[1] ?? one.match[0],
  }));
  const values = new Map(found.map(({ value, place }) => [value, place]));
  if (values.size === 0) return failed(`expected /${pattern}/ in every file, found it in none`);
  const problems = files.flatMap(({ path }) =>
    [...values]
      .filter(([value]) => !found.some((one) => one.path === path && one.value === value))
      .map(([value, place]) => `expected ${excerpt(value)} of ${place} in ${path} too`),
  );
  return problems.length > 0
    ? failed(firstFew(problems))
    : passed(`every file gives ${firstFew([...values.keys()])}`);
}

function consistencyCheck(type: string, description: string): Check {
  return defineCheck({
    type,
    description,
    filesOnly: true,
    fields: {
      files: z
        .array(workspacePath)
        .min(2, "needs at least two files")
        .describe(
          "The files. The values come from the first JSON or YAML file, or else from the first file.",
        ),
      keys: z
        .array(nonEmptyText)
        .min(1)
        .optional()
        .describe("The only values that the others must give. By default, all."),
      pattern: patternField
        .optional()
        .describe(
          "In place of `keys`: every file must hold the same set of matches, or of first groups.",
        ),
    },
    problem: ({ keys, pattern }) =>
      keys && pattern ? 'takes "keys" or "pattern", not both' : undefined,
    async run({ files: paths, keys, pattern }, context) {
      const files = await sourceFiles(context.files, paths);
      if ("problem" in files) {
        return failed(`expected ${paths.join(" and ")} to agree, but ${files.problem}`);
      }
      const [first, ...rest] = files;
      if (!first || rest.length === 0) {
        return failed(`expected two files to compare, found only ${first?.path}`);
      }
      return pattern ? compareMatches(files, pattern) : compareSettings([first, ...rest], keys);
    },
  });
}

export const fileConsistency = consistencyCheck(
  "file_consistency",
  'The files give the same values, and no others: as data, in a table row, as `port: 8080` or as "port is 8080".',
);

export const filesConsistent = consistencyCheck(
  "files_consistent",
  "The name of `file_consistency` in old turn files.",
);
