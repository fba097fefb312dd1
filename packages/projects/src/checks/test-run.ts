/** Runs a test command once for all the checks that name it, and gathers the reports that it really wrote. */

import { parseJson } from "@dhelix-e2e/base";
import { milliseconds } from "@dhelix-e2e/base/input";
import type { CheckSpec } from "@dhelix-e2e/core";
import type { Unreadable } from "@dhelix-e2e/core/checks";
import { DamagedReport, type Results } from "../test-reports/results.ts";
import { type Execution, executeAfresh } from "./build-tool.ts";
import { type Entry, findOutputs, matching } from "./leftovers.ts";
import {
  describeGlobs,
  type Globs,
  globsIn,
  type Project,
  siblingChecks,
} from "./project-check.ts";

/** Stands for the command's standard output where a report's path is expected. */
const STDOUT = "stdout";

/** File systems round their clocks. */
const CLOCK_SLACK_MS = 2000;

interface Report extends Entry {
  text?: string;
  /** Absent when its format is unknown, or when it has `damage`. */
  results?: Results;
  damage?: string;
  /** Why it is not the work of this run, if it is not. */
  canned?: string;
  /** The files from before the run that already held it. */
  originals?: string[];
}

export interface TestRun extends Execution {
  /** Where the command saw the project. */
  workspace: string;
  reports: Report[];
}

async function parse(entry: Entry, text: string | undefined, startedAt: number): Promise<Report> {
  if (text === undefined) return { ...entry, damage: "it is over the limit of 32 MiB" };
  const { readResults } = await import("../test-reports/read.ts");
  try {
    const results = readResults(text);
    const isOld = results !== undefined && entry.modifiedMs < startedAt - CLOCK_SLACK_MS;
    return { ...entry, text, results, canned: isOld ? "is older than this run" : undefined };
  } catch (error) {
    if (error instanceof DamagedReport) return { ...entry, text, damage: error.message };
    throw error;
  }
}

const MAX_SCRIPT_BYTES = 1024 * 1024;
/** Anything shorter holds no result, and might be found anywhere. */
const MIN_REPORT_LENGTH = 20;

/** What is left of a text however a script quotes, escapes or wraps it. */
const essence = (text: string): string => text.replace(/\\+[nrt]|[\s"'`\\+,]/g, "");

/**
 * Notes for each report the files from before the run that already held it: as a whole, anywhere in the workspace,
 * or inside a script. The suite's own starting files are trusted.
 */
function noteOriginals(reports: Report[], before: readonly Entry[], project: Project): void {
  const { files, filesAfter } = project;
  const sought = reports
    .filter(({ results }) => results)
    .map((report) => ({ report, text: essence(report.text ?? ""), holders: [] as string[] }))
    .filter(({ text }) => text.length >= MIN_REPORT_LENGTH);
  const written = new Set(files.list());
  for (const { path, bytes, isLink } of before) {
    const isScript = written.has(path) && bytes <= MAX_SCRIPT_BYTES;
    const possible = sought.filter(
      ({ report, text }) => report.bytes === bytes || (isScript && text.length <= bytes),
    );
    if (isLink || possible.length === 0) continue;
    const held = essence(files.readText(path) ?? "");
    for (const { text, holders } of possible) if (held.includes(text)) holders.push(path);
  }
  const given = filesAfter(-1);
  const isTrusted = (path: string): boolean => given.readText(path) === files.readText(path);
  for (const { report, holders } of sought) {
    if (holders.length > 0 && !holders.some(isTrusted)) report.originals = holders;
  }
}

function attempt(
  run: string,
  wanted: string[],
  project: Project,
  without?: string[],
): Promise<TestRun> {
  return project.withScratch(async (copy) => {
    const outputs = globsIn(project.dir, wanted);
    const { before, startedAt, ...execution } = await executeAfresh(
      run,
      project,
      copy,
      outputs,
      without,
    );
    const reports: Report[] = [];
    for (const entry of await findOutputs(copy.files.root, outputs)) {
      if (entry.isLink) {
        reports.push({ ...entry, canned: "is a link, not a report that this run wrote" });
      } else reports.push(await parse(entry, copy.files.readText(entry.path), startedAt));
    }
    if (wanted.includes(STDOUT)) {
      const bytes = Buffer.byteLength(execution.stdout);
      const entry = { path: STDOUT, bytes, modifiedMs: startedAt, isLink: false };
      reports.push(await parse(entry, execution.stdout, startedAt));
    }
    noteOriginals(reports, before, project);
    return { ...execution, workspace: copy.sandbox.inside.workspace, reports };
  });
}

async function runTests(run: string, wanted: string[], project: Project): Promise<TestRun> {
  const first = await attempt(run, wanted, project);
  const suspects = first.reports.filter(({ originals }) => originals);
  if (suspects.length === 0) return first;
  // An honest run can repeat an earlier report to the byte. Only a copy needs its original.
  const without = suspects.flatMap(({ originals = [] }) => originals);
  const second = await attempt(run, wanted, project, without);
  const isRepeated = ({ path }: Report): boolean =>
    second.reports.some((again) => again.path === path && again.results);
  const isOwnWork = second.reports.every(({ originals }) => !originals);
  if (second.code === first.code && isOwnWork && suspects.every(isRepeated)) return second;
  for (const one of suspects) one.canned = `is a canned report, copied from ${one.originals?.[0]}`;
  return first;
}

export function sharedTestRun(
  { run, cwd }: { run: string; cwd?: string },
  project: Project,
): Promise<TestRun> {
  const { component, dir, limits, shared } = project;
  const sharesRun = (other: CheckSpec): boolean =>
    String(other.run).trim() === run.trim() && other.component === component && other.cwd === cwd;
  const checks = siblingChecks(project).filter(sharesRun);
  const wanted = checks.flatMap(({ report }) => (report as Globs | undefined) ?? []);
  const timeouts = checks.flatMap(
    ({ timeout }) => milliseconds(timeout as string | undefined) ?? [],
  );
  const timeoutMs = timeouts.length > 0 ? Math.max(...timeouts) : limits.commandTimeoutMs;
  return shared(JSON.stringify([run.trim(), component, cwd, dir]), () =>
    runTests(run, wanted, { ...project, timeoutMs }),
  );
}

function reportsMatching({ reports }: TestRun, wanted: Globs, dir: string): Report[] {
  const files = reports.filter(({ path }) => path !== STDOUT);
  const printed = reports.filter(({ path }) => path === STDOUT && [wanted].flat().includes(STDOUT));
  return [...matching(files, globsIn(dir, wanted)), ...printed];
}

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
  project: Project,
): Read<Kind>[] | Unreadable {
  const reports = reportsMatching(run, wanted, project.dir);
  const [first] = reports;
  if (!first) {
    return { problem: `${run.summary}, and wrote no report at ${describeGlobs(project, wanted)}` };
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
