import { posix } from "node:path";
import { type Code, readCode } from "@dhelix-e2e/core/checks";
import type { FileView } from "@dhelix-e2e/sandbox/workspace";
import { emptyLines, executableLines, ignoredLines, omittedMethodLines } from "../code/lines.ts";
import {
  addHit,
  type CoverageResults,
  countOf,
  type FileCoverage,
  type LineCount,
} from "./results.ts";

const JVM_EXTENSIONS = [".java", ".kt", ".groovy", ".scala"];

function ancestors(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === path ? [] : [parent, ...ancestors(parent)];
}

function sharedFolders(a: string, b: string): number {
  const folders = b.split("/");
  return a.split("/").findIndex((name, at) => name !== folders[at]);
}

export interface ReportOrigin {
  /** The report's own path in the workspace. */
  path: string;
  roots: readonly string[];
}

/** Finds the workspace file that a coverage report means. Each tool spells paths in its own way. */
export class SourceLocator {
  private readonly known: ReadonlySet<string>;
  private readonly byName = new Map<string, string[]>();

  /** `workspace` is where the command saw the project, and `dir` where in it the command ran. */
  constructor(
    files: readonly string[],
    private readonly workspace: string,
    private readonly dir: string,
  ) {
    this.known = new Set(files);
    for (const file of files) {
      const name = posix.basename(file);
      this.byName.set(name, [...(this.byName.get(name) ?? []), file]);
    }
  }

  locate(reportedPath: string, report: ReportOrigin): string | undefined {
    const path = posix.normalize(reportedPath.replace(/^file:\/\//, "").replaceAll("\\", "/"));
    const bases = [...report.roots, ...ancestors(report.path), this.dir];
    const direct = bases
      .map((base) => posix.relative(this.workspace, posix.resolve(this.workspace, base, path)))
      .find((candidate) => this.known.has(candidate));
    return direct ?? this.byImportPath(path) ?? this.byPackage(path, report.path);
  }

  /** Go names a file by its module's name and then its path from the module's folder, where the command ran. */
  private byImportPath(path: string): string | undefined {
    const steps = path.endsWith(".go") ? path.split("/") : [];
    return steps
      .map((_, from) => posix.join(this.dir, ...steps.slice(from)))
      .find((candidate) => this.known.has(candidate));
  }

  /** JVM reports name a package and a class. Where modules share both, the one nearest to the report is meant. */
  private byPackage(path: string, reportPath: string): string | undefined {
    const names = JVM_EXTENSIONS.map((extension) =>
      posix.extname(path) === "" ? path + extension : path,
    );
    const rank = (file: string): number =>
      2 * sharedFolders(file, reportPath) + Number(file.includes("src/main/"));
    return names
      .filter((name) => JVM_EXTENSIONS.includes(posix.extname(name)))
      .flatMap((name) =>
        (this.byName.get(posix.basename(name)) ?? []).filter((file) =>
          `/${file}`.endsWith(`/${name}`),
        ),
      )
      .sort((a, b) => rank(b) - rank(a))[0];
  }
}

type Lines = FileCoverage["lines"];

export interface MeasuredFile extends LineCount {
  path: string;
  /** No report mentions it, so all its executable lines count as uncovered. */
  unreported?: true;
  /** How many lines were marked to be ignored or belong to an excluded class, and count as uncovered. */
  ignored?: number;
}

function combine(known: Lines | undefined, more: Lines): Lines {
  if (!(more instanceof Map)) return known ?? more;
  const lines = new Map(known instanceof Map ? known : []);
  for (const [line, ran] of more) addHit(lines, line, ran);
  return lines;
}

/** One entry for each file, however many reports and formats mention it. */
export function mergeReports(
  reports: readonly { path: string; results: CoverageResults }[],
  locator: SourceLocator,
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
      const name =
        locator.locate(file.path, { path, roots: results.roots }) ?? strangerName(file.path);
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
