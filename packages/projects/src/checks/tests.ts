import { sum } from "@dhelix-e2e/base";
import { nonEmptyText } from "@dhelix-e2e/base/input";
import { excerpt, failed, globs, passed } from "@dhelix-e2e/core/checks";
import * as z from "zod";
import { defineProjectCheck } from "./project-check.ts";
import { readReports, sharedTestRun } from "./test-run.ts";

const MAX_FAILURES_KEPT = 20;
const MAX_MESSAGE_LENGTH = 500;

export const tests = defineProjectCheck({
  type: "tests",
  description:
    "A command exits with 0, no test failed, and enough passed. It shares one execution with a `coverage` in the same list that has the same `run`, `component` and `cwd`.",
  fields: {
    run: nonEmptyText.describe("The shell line that runs the tests."),
    report: globs.describe(
      "The report that it writes: JUnit XML, Dart's JSON events or the output of `go test -json`. `stdout` means the command's own output.",
    ),
    min: z.int().positive().default(1).describe("The fewest tests that must pass."),
  },
  async run(spec, project) {
    const run = await sharedTestRun(spec, project);
    const reports = readReports("tests", run, spec.report, project);
    if ("problem" in reports) {
      return failed(reports.problem, { passed: 0, failed: 0, skipped: 0, ...run.evidence });
    }

    const total = (key: "passed" | "skipped"): number =>
      sum(reports.map((one) => one.results[key]));
    const failures = reports.flatMap(({ results }) => results.failures);
    const counts = { passed: total("passed"), failed: failures.length, skipped: total("skipped") };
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
      const why = counts.skipped > 0 ? "every test was skipped" : "no tests ran";
      return failed(`${why}; ${run.summary}`, data);
    }
    if (run.code !== 0) return failed(`the report says ${tally}, but ${run.summary}`, data);
    if (counts.passed < spec.min) {
      return failed(`${tally}; the minimum is ${spec.min} passed`, data);
    }
    return passed(`${tally}; ${run.summary}`, data);
  },
});
