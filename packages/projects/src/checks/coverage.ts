import { nameFirst, sum } from "@dhelix-e2e/base";
import { nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import { failed, globs, passed } from "@dhelix-e2e/core/checks";
import * as z from "zod";
import type { MeasuredFile } from "../test-reports/measure.ts";
import { defineProjectCheck, noSources, sourcesOf } from "./project-check.ts";
import { readReports, sharedTestRun } from "./test-run.ts";

const MAX_FILES_KEPT = 500;
const MAX_FILES_NAMED = 3;

function naming(all: readonly MeasuredFile[], mark: keyof MeasuredFile, what: string): string {
  const files = all.filter((file) => file[mark]);
  if (files.length === 0) return "";
  const names = files.map(({ path }) => path);
  return `. Counted as uncovered, ${what}: ${nameFirst(names, MAX_FILES_NAMED)}`;
}

export const coverage = defineProjectCheck({
  type: "coverage",
  description: "A command exits with 0, and enough of the lines ran.",
  fields: {
    run: nonEmptyText.describe("The shell line that runs the tests with coverage."),
    report: globs.describe(
      "The report that it writes: JaCoCo, lcov, Cobertura, Istanbul or Go's cover profile.",
    ),
    min: z.number().min(0).max(100).default(80).describe("The least share of lines, in percent."),
    sources: globs
      .optional()
      .describe(
        "The files that must be measured. One that the report leaves out counts as not covered. So do lines under a mark such as `istanbul ignore`. The result's `data.files` has each file's figure.",
      ),
    exclude: z.array(workspacePath).optional().describe("Globs of sources that do not count."),
  },
  problem: ({ sources, exclude }) =>
    exclude && !sources ? 'needs "sources" to exclude from' : undefined,
  async run(spec, project) {
    const { min } = spec;
    const run = await sharedTestRun(spec, project);
    const reports = readReports("coverage", run, spec.report, project);
    const nothing = { covered: 0, total: 0, min, ...run.evidence };
    if ("problem" in reports) return failed(reports.problem, nothing);
    const sources = spec.sources ? sourcesOf(project, spec.sources, spec.exclude) : undefined;
    if (spec.sources && sources?.length === 0) return noSources(project, spec.sources, nothing);

    const { measure, mergeReports, sourceLocator } = await import("../test-reports/measure.ts");
    const locate = sourceLocator(project.files.list(), run.workspace, project.dir);
    const files = await measure(mergeReports(reports, locate), sources, project.files);
    const covered = sum(files.map((file) => file.covered));
    const total = sum(files.map((file) => file.total));
    const paths = reports.map(({ path }) => path);
    if (total === 0) {
      return failed(`${paths.join(", ")} has no lines to cover`, { ...nothing, reports: paths });
    }

    // Rounded down, so that a miss never reads as the minimum.
    const percent = Math.floor((covered * 1000) / total) / 10;
    const worstFirst = files.toSorted((a, b) => b.total - b.covered - (a.total - a.covered));
    const listed = worstFirst.slice(0, MAX_FILES_KEPT);
    const data = { ...nothing, covered, total, percent, reports: paths, files: listed };
    const figure = `${covered} of ${total} lines covered (${percent}%)`;
    if (run.code !== 0) return failed(`the report says ${figure}, but ${run.summary}`, data);
    const absent = naming(worstFirst, "unreported", "being in no report");
    const ignored = naming(worstFirst, "ignored", "the lines ignored or excluded in");
    const message = `${figure}; the minimum is ${min}%${absent}${ignored}`;
    return (covered * 100 >= min * total ? passed : failed)(message, data);
  },
});
