import { posix } from "node:path";
import { groupBy } from "@dhelix-e2e/base";
import { type Code, readCode } from "@dhelix-e2e/core/checks";
import type { FileView } from "@dhelix-e2e/sandbox/workspace";
import { emptyLines, executableLines, ignoredLines, omittedMethodLines } from "../code/lines.ts";
import { type CoverageResults, countOf, type LineCount, type Lines, lineHits } from "./results.ts";

const JVM_EXTENSIONS = [".java", ".kt", ".groovy", ".scala"];

function ancestors(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === path ? [] : [parent, ...ancestors(parent)];
}

function sharedFolders(a: string, b: string): number {
  const folders = b.split("/");
  return a.split("/").findIndex((name, at) => name !== folders[at]);
}

/** `report` has the report's own path in the workspace. */
type Locate = (
  reportedPath: string,
  report: { path: string; roots: string[] },
) => string | undefined;

/**
 * Finds the workspace file that a coverage report means. Each tool spells paths in its own way.
 * `workspace` is where the command saw the project, and `dir` where in it the command ran.
 */
export function sourceLocator(files: readonly string[], workspace: string, dir: string): Locate {
  const known = new Set(files);
  const namesakes = groupBy(files, (file) => posix.basename(file));
  const byName = new Map(namesakes.map((group) => [posix.basename(group[0]), group]));

  /** JVM reports name a package and a class. Where modules share both, the one nearest to the report is meant. */
  function byPackage(path: string, reportPath: string): string | undefined {
    const names = posix.extname(path) === "" ? JVM_EXTENSIONS.map((one) => path + one) : [path];
    const filesNamed = (name: string): string[] =>
      byName.get(posix.basename(name))?.filter((file) => `/${file}`.endsWith(`/${name}`)) ?? [];
    const rank = (file: string): number =>
      2 * sharedFolders(file, reportPath) + Number(file.includes("src/main/"));
    return names
      .filter((name) => JVM_EXTENSIONS.includes(posix.extname(name)))
      .flatMap(filesNamed)
      .sort((a, b) => rank(b) - rank(a))[0];
  }

  return (reportedPath, report) => {
    const path = posix.normalize(reportedPath.replace(/^file:\/\//, "").replaceAll("\\", "/"));
    const direct = [...report.roots, ...ancestors(report.path), dir].map((base) =>
      posix.relative(workspace, posix.resolve(workspace, base, path)),
    );
    // Go names a file by its module's name and then its path from the module's folder, where the command ran.
    const steps = path.endsWith(".go") ? path.split("/") : [];
    const imported = steps.map((_, from) => posix.join(dir, ...steps.slice(from)));
    return [...direct, ...imported].find((one) => known.has(one)) ?? byPackage(path, report.path);
  };
}

export interface MeasuredFile extends LineCount {
  path: string;
  /** No report mentions it, so all its executable lines count as uncovered. */
  unreported?: true;
  /** How many lines were marked to be ignored or belong to an excluded class, and count as uncovered. */
  ignored?: number;
}

function combine(known: Lines | undefined, more: Lines): Lines {
  if (!(more instanceof Map)) return known ?? more;
  return lineHits(known instanceof Map ? [...known, ...more] : more);
}

/** One entry for each file, however many reports and formats mention it. */
export function mergeReports(
  reports: readonly { path: string; results: CoverageResults }[],
  locate: Locate,
): Map<string, Lines> {
  const merged = new Map<string, Lines>();
  const strangers = new Map<string, string>();
  for (const { path, results } of reports) {
    const module = /^(.*?\/)??(?:target|build|coverage)\//.exec(path)?.[1] ?? "";
    // A file that is not in the workspace is told apart by its module; JaCoCo's CSV gives it no extension.
    const strangerName = (reportedPath: string): string => {
      const name = reportedPath.startsWith("/") ? reportedPath : module + reportedPath;
      const key = name.replace(/\.(java|kt)$/, "");
      if (!strangers.has(key)) strangers.set(key, name);
      return strangers.get(key) ?? name;
    };
    for (const file of results.files) {
      const name = locate(file.path, { path, roots: results.roots }) ?? strangerName(file.path);
      merged.set(name, combine(merged.get(name), file.lines));
    }
  }
  return merged;
}

function measureSource(code: Code, reported: Lines | undefined): MeasuredFile {
  const { path } = code;
  if (reported === undefined) {
    return { path, covered: 0, total: executableLines(code).length, unreported: true };
  }
  // A class compiled without line numbers is in the report, with no lines.
  const known = reported instanceof Map ? reported : reported.total === 0 ? new Map() : undefined;
  const omitted = known ? omittedMethodLines(code, known) : [];
  const ignored = [...new Set([...ignoredLines(code), ...omitted])];
  const note = ignored.length > 0 ? { ignored: ignored.length } : {};
  if (!(reported instanceof Map)) {
    return { path, ...reported, total: reported.total + ignored.length, ...note };
  }
  const lines = new Map(reported);
  for (const line of emptyLines(code)) lines.delete(line);
  for (const line of ignored) lines.set(line, false);
  return { path, ...countOf(lines), ...note };
}

/** With `sources`, exactly those files count, whatever the reports left out. Without, the reports are believed. */
export async function measure(
  reported: ReadonlyMap<string, Lines>,
  sources: readonly string[] | undefined,
  files: FileView,
): Promise<MeasuredFile[]> {
  if (sources === undefined) {
    return [...reported].map(([path, lines]) => ({ path, ...countOf(lines) }));
  }
  const measured = sources.map(async (path) =>
    measureSource(await readCode(path, files.readText(path) ?? ""), reported.get(path)),
  );
  return (await Promise.all(measured)).filter(({ total }) => total > 0);
}
