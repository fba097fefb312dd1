import { DamagedReport, type Results } from "../../results/results.ts";
import { type Globs, listed } from "./project-check.ts";
import { reportsMatching, STDOUT, type TestRun } from "./test-run.ts";

const FORMATS = { tests: "JUnit XML or Dart's JSON events", coverage: "JaCoCo, lcov, Istanbul or Cobertura" };

/** A wide glob may also catch logs and pages, which are no fault. */
const MEANT_AS_REPORT = /\.(xml|jsonl?|info|lcov|csv)$/i;

type Read<Kind> = { path: string; results: Extract<Results, { kind: Kind }> };

/** The reports of one kind that a run wrote, or why they cannot be graded. */
export async function readReports<Kind extends Results["kind"]>(
  kind: Kind,
  run: TestRun,
  wanted: Globs,
  dir: string,
): Promise<Read<Kind>[] | string> {
  const { readResults } = await import("../../results/read.ts");
  const reports = reportsMatching(run, wanted, dir);
  if (reports.length === 0) return `${run.summary}, and wrote no report at ${listed(dir, wanted)}`;
  const unreadable = (path: string, why: string): string => `${path} is unreadable: ${why}; ${run.summary}`;
  const found: Read<Kind>[] = [];
  for (const { path, text, canned } of reports) {
    if (canned !== undefined) return `${path} ${canned}`;
    const isMeant = path === STDOUT || MEANT_AS_REPORT.test(path) || reports.length === 1;
    try {
      if (text === undefined) throw new DamagedReport("it is over the limit of 32 MiB");
      const results = readResults(text);
      if (results === undefined) throw new DamagedReport(text.trim() ? `it is not ${FORMATS[kind]}` : "it is empty");
      if (results.kind === kind) found.push({ path, results } as Read<Kind>);
    } catch (error) {
      if (!(error instanceof DamagedReport)) throw error;
      if (isMeant) return unreadable(path, error.message);
    }
  }
  return found.length > 0 ? found : unreadable(listed(dir, wanted), `it is not ${FORMATS[kind]}`);
}
