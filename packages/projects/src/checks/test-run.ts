/** Runs a test command once for all the checks that name it, and gathers the reports that it really wrote. */
import { milliseconds } from "@dhelix-e2e/base/input/fields";
import type { CheckSpec } from "@dhelix-e2e/core/domain/check-result";
import { DamagedReport, type Results } from "../test-reports/results.ts";
import { type Execution, execute, resolveCommand } from "./build-tool.ts";
import { findOriginals } from "./canned.ts";
import { clearLeftovers, type Entry, findOutputs, matching } from "./leftovers.ts";
import { type Globs, globsIn, type Project, siblingChecks } from "./project-check.ts";

/** Stands for the command's standard output where a report's path is expected. */
export const STDOUT = "stdout";

/** File systems round their clocks. */
const CLOCK_SLACK_MS = 2000;

export interface Report extends Entry {
  text?: string;
  /** Absent when its format is unknown, or when it has `damage`. */
  results?: Results;
  damage?: string;
  /** Why it is not the work of this run, if it is not. */
  canned?: string;
}

export interface TestRun extends Execution {
  /** Where the command saw the project. */
  workspace: string;
  reports: Report[];
}

interface TestCommand {
  run: string;
  component?: string;
  cwd?: string;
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

async function attempt(
  run: string,
  wanted: readonly string[],
  project: Project,
  without: readonly string[] = [],
): Promise<TestRun & { originals: Map<string, string[]> }> {
  return project.withScratch(async (copy) => {
    const command = await resolveCommand(run, project, copy);
    const outputs = globsIn(project.dir, [...wanted]);
    const before = await clearLeftovers(copy.files.root, outputs, without);
    const startedAt = Date.now();
    const execution = await execute(command, project, copy);
    const reports: Report[] = [];
    for (const entry of await findOutputs(copy.files.root, outputs)) {
      if (entry.isLink) {
        reports.push({ ...entry, canned: "is a link, not a report that this run wrote" });
      } else reports.push(await parse(entry, copy.files.readText(entry.path), startedAt));
    }
    if (wanted.includes(STDOUT)) {
      const entry = {
        path: STDOUT,
        bytes: Buffer.byteLength(execution.stdout),
        modifiedMs: startedAt,
        isLink: false,
      };
      reports.push(await parse(entry, execution.stdout, startedAt));
    }
    const originals = findOriginals(
      reports.filter(({ results }) => results),
      before,
      project,
    );
    return { ...execution, workspace: copy.sandbox.inside.workspace, reports, originals };
  });
}

async function runTests(
  run: string,
  wanted: readonly string[],
  project: Project,
): Promise<TestRun> {
  const first = await attempt(run, wanted, project);
  if (first.originals.size === 0) return first;
  // An honest run can repeat an earlier report to the byte. Only a copy needs its original.
  const second = await attempt(run, wanted, project, [...first.originals.values()].flat());
  const isRepeated = (path: string): boolean =>
    second.reports.some((again) => again.path === path && again.results);
  if (
    second.code === first.code &&
    second.originals.size === 0 &&
    [...first.originals.keys()].every(isRepeated)
  ) {
    return second;
  }
  for (const report of first.reports) {
    const [original] = first.originals.get(report.path) ?? [];
    if (original !== undefined) report.canned = `is a canned report, copied from ${original}`;
  }
  return first;
}

export function sharedTestRun(
  { run, component, cwd }: TestCommand,
  project: Project,
): Promise<TestRun> {
  const { dir, limits, shared } = project;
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

export function reportsMatching({ reports }: TestRun, wanted: Globs, dir: string): Report[] {
  const files = matching(
    reports.filter(({ path }) => path !== STDOUT),
    globsIn(dir, wanted),
  );
  return [
    ...files,
    ...reports.filter(({ path }) => path === STDOUT && [wanted].flat().includes(STDOUT)),
  ];
}
