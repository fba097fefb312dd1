import { nonEmptyText } from "@dhelix-e2e/base/input";
import { excerpt, failed, globs, passed } from "@dhelix-e2e/core/checks";
import * as z from "zod";
import { defineProjectCheck } from "./project-check.ts";
import { readReports, sharedTestRun } from "./test-run.ts";

const MAX_FAILURES_KEPT = 20;
const MAX_MESSAGE_LENGTH = 500;

export const tests = defineProjectCheck({
  type: "tests",
  fields: { run: nonEmptyText, report: globs, min: z.int().positive().default(1) },
  async run(spec, project) {
    const run = await sharedTestRun(spec, project);
    const reports = readReports("tests", run, spec.report, project.dir);
    if ("problem" in reports) {
      return failed(reports.problem, { passed: 0, failed: 0, skipped: 0, ...run.evidence });
    }

    const sum = (key: "passed" | "skipped"): number =>
      reports.reduce((total, { results }) => total + results[key], 0);
    const failures = reports.flatMap(({ results }) => results.failures);
    const counts = { passed: sum("passed"), failed: failures.length, skipped: sum("skipped") };
    const data = {
      ...counts,
      failures: failures
        .slice(0, MAX_FAILURES_KEPT)
        .map(({ name, message }) => ({ name, message: message.slice(0, MAX_MESSAGE_LENGTH) })),
      reports: reports.map(({ path }) => path),
      ...run.evidence,
    };
    const tally = `${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped`;
    const [first] = failures;
    if (first) {
      return failed(`${tally}. First: ${excerpt(first.name)}: ${excerpt(first.message)}`, data);
    }
    if (counts.passed === 0) {
      return failed(
        `${counts.skipped > 0 ? "every test was skipped" : "no tests ran"}; ${run.summary}`,
        data,
      );
    }
    if (run.code !== 0) return failed(`the report says ${tally}, but ${run.summary}`, data);
    if (counts.passed < spec.min) {
      return failed(`${tally}; the minimum is ${spec.min} passed`, data);
    }
    return passed(`${tally}; ${run.summary}`, data);
  },
});
