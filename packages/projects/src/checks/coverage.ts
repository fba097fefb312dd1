import { nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import { failed, globs, passed } from "@dhelix-e2e/core/checks";
import * as z from "zod";
import type { MeasuredFile } from "../test-reports/measure.ts";
import { defineProjectCheck, describeGlobs, sourcesOf } from "./project-check.ts";
import { readReports, sharedTestRun } from "./test-run.ts";

const MAX_FILES_KEPT = 500;
const MAX_FILES_NAMED = 3;

function naming(what: string, files: readonly MeasuredFile[]): string {
  if (files.length === 0) return "";
  const more = files.length > MAX_FILES_NAMED ? ` and ${files.length - MAX_FILES_NAMED} more` : "";
  const names = files.slice(0, MAX_FILES_NAMED).map(({ path }) => path);
  return `. Counted as uncovered, ${what}: ${names.join(", ")}${more}`;
}

export const coverage = defineProjectCheck({
  type: "coverage",
  fields: {
    run: nonEmptyText,
    report: globs,
    min: z.number().min(0).max(100).default(80),
    sources: globs.optional(),
    exclude: z.array(workspacePath).optional(),
  },
  problem: ({ sources, exclude }) =>
    exclude && !sources ? 'needs "sources" to exclude from' : undefined,
  async run(spec, project) {
    const { min } = spec;
    const run = await sharedTestRun(spec, project);
    const reports = readReports("coverage", run, spec.report, project.dir);
    const nothing = { covered: 0, total: 0, min, ...run.evidence };
    if ("problem" in reports) return failed(reports.problem, nothing);
    const sources =
      spec.sources === undefined ? undefined : sourcesOf(project, spec.sources, spec.exclude);
    if (sources?.length === 0) {
      return failed(
        `no source file matches ${describeGlobs(project.dir, spec.sources ?? [])}`,
        nothing,
      );
    }

    const { measure, mergeReports, SourceLocator } = await import("../test-reports/measure.ts");
    const locator = new SourceLocator(project.files.list(), run.workspace, project.dir);
    const files = await measure(mergeReports(reports, locator), sources, project.files);
    const sum = (key: "covered" | "total"): number =>
      files.reduce((lines, file) => lines + file[key], 0);
    const covered = sum("covered");
    const total = sum("total");
    const paths = reports.map(({ path }) => path);
    if (total === 0) {
      return failed(`${paths.join(", ")} has no lines to cover`, { ...nothing, reports: paths });
    }

    // Rounded down, so that a miss never reads as the minimum.
    const percent = Math.floor((covered * 1000) / total) / 10;
    const worstFirst = files.toSorted((a, b) => b.total - b.covered - (a.total - a.covered));
    const data = {
      ...nothing,
      covered,
      total,
      percent,
      reports: paths,
      files: worstFirst.slice(0, MAX_FILES_KEPT),
    };
    const figure = `${covered} of ${total} lines covered (${percent}%)`;
    if (run.code !== 0) return failed(`the report says ${figure}, but ${run.summary}`, data);
    const absent = naming(
      "being in no report",
      worstFirst.filter((file) => file.unreported),
    );
    const ignored = naming(
      "the lines ignored or excluded in",
      worstFirst.filter((file) => file.ignored),
    );
    return (covered * 100 >= min * total ? passed : failed)(
      `${figure}; the minimum is ${min}%${absent}${ignored}`,
      data,
    );
  },
});
