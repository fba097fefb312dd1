import { parseJson } from "@dhelix-e2e/base/json";
import type { Unreadable } from "@dhelix-e2e/core/checks/kit/check";
import type { Results } from "../test-reports/results.ts";
import { describeGlobs, type Globs } from "./project-check.ts";
import { type Report, reportsMatching, STDOUT, type TestRun } from "./test-run.ts";

const FORMATS = {
  tests: "JUnit XML, or the JSON events of Dart or Go",
  coverage: "JaCoCo, lcov, Istanbul, Cobertura or a Go profile",
};
const REPORT_NAME = /\.(xml|jsonl?|info|lcov|csv|out)$/i;

type Read<Kind> = { path: string; results: Extract<Results, { kind: Kind }> };

/** A wide glob also catches logs, pages and sound data of other kinds, which are no fault. */
function isBystander({ path, text = "", damage }: Report): boolean {
  const isSoundData =
    damage === undefined && (text.trimStart().startsWith("<") || parseJson(text) !== undefined);
  return isSoundData || (path !== STDOUT && !REPORT_NAME.test(path));
}

/** The reports of one kind that a run wrote, or why they cannot be graded. */
export function readReports<Kind extends Results["kind"]>(
  kind: Kind,
  run: TestRun,
  wanted: Globs,
  dir: string,
): Read<Kind>[] | Unreadable {
  const reports = reportsMatching(run, wanted, dir);
  const [first] = reports;
  if (!first) {
    return { problem: `${run.summary}, and wrote no report at ${describeGlobs(dir, wanted)}` };
  }
  const canned = reports.find((report) => report.canned);
  if (canned) return { problem: `${canned.path} ${canned.canned}` };
  const found = reports.filter(
    (report): report is Report & Read<Kind> => report.results?.kind === kind,
  );
  const unreadable = reports.find((report) => !report.results && !isBystander(report));
  if (found.length > 0 && !unreadable) return found;
  const { path, text, damage } = unreadable ?? first;
  const why = damage ?? (text?.trim() ? `it is not ${FORMATS[kind]}` : "it is empty");
  return { problem: `${path} is unreadable: ${why}; ${run.summary}` };
}
