/** Runs a test command once for all the checks that name it, and gathers the reports that it really wrote. */
import { milliseconds } from "../../input/fields.ts";
import type { CheckSpec } from "../check.ts";
import { type Execution, execute, resolveCommand } from "./build-tool.ts";
import { findOriginals } from "./canned.ts";
import { clearLeftovers, type Entry, findOutputs, matching } from "./leftovers.ts";
import { type Globs, globsIn, type Project } from "./project-check.ts";

/** Stands for the command's standard output where a report's path is expected. */
export const STDOUT = "stdout";

/** File systems round their clocks. */
const CLOCK_SLACK_MS = 2000;

export interface Report extends Entry {
  /** Undefined for a link, or a file too large to read. */
  text: string | undefined;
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
    const reports: Report[] = (await findOutputs(copy.files.root, outputs)).map((entry) => ({
      ...entry,
      text: entry.isLink ? undefined : copy.files.readText(entry.path),
    }));
    if (wanted.includes(STDOUT)) {
      const text = execution.stdout;
      reports.push({ path: STDOUT, text, bytes: Buffer.byteLength(text), modifiedMs: startedAt, isLink: false });
    }
    const originals = findOriginals(reports, before, project);
    for (const report of reports) {
      if (report.isLink) report.canned = "is a link, not a report that this run wrote";
      else if (report.modifiedMs < startedAt - CLOCK_SLACK_MS) report.canned = "is older than this run";
    }
    return { ...execution, workspace: copy.sandbox.inside.workspace, reports, originals };
  });
}

async function runTests(run: string, wanted: readonly string[], project: Project): Promise<TestRun> {
  const first = await attempt(run, wanted, project);
  if (first.originals.size === 0) return first;
  // An honest run can repeat an earlier report to the byte. Only a copy needs its original.
  const second = await attempt(run, wanted, project, [...first.originals.values()].flat());
  const isRepeated = (path: string): boolean =>
    second.reports.some((again) => again.path === path && again.text?.trim());
  if (second.code === first.code && second.originals.size === 0 && [...first.originals.keys()].every(isRepeated))
    return second;
  for (const report of first.reports) {
    const [original] = first.originals.get(report.path) ?? [];
    if (original !== undefined) report.canned = `is a canned report, copied from ${original}`;
  }
  return first;
}

export function sharedTestRun({ run, component, cwd }: TestCommand, project: Project): Promise<TestRun> {
  const { suite, turn, dir, limits, shared } = project;
  const sharesRun = (other: CheckSpec): boolean =>
    String(other.run).trim() === run.trim() && other.component === component && other.cwd === cwd;
  const checks = (turn === undefined ? suite.checks : (suite.turns[turn]?.checks ?? [])).filter(sharesRun);
  const wanted = checks.flatMap(({ report }) => (report as Globs | undefined) ?? []);
  const timeouts = checks.flatMap(({ timeout }) => milliseconds(timeout as string | undefined) ?? []);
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
  return [...files, ...reports.filter(({ path }) => path === STDOUT && [wanted].flat().includes(STDOUT))];
}
