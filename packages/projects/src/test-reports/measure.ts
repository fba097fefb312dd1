import { type Code, readCode } from "@dhelix-e2e/core/analysis/code/code";
import type { FileView } from "@dhelix-e2e/sandbox/workspace/files";
import { executableLines } from "../code/executable-lines.ts";
import { emptyLines, ignoredLines, omittedMethodLines } from "../code/lines.ts";
import type { SourceLocator } from "./locate.ts";
import {
  addHit,
  type CoverageResults,
  countOf,
  type FileCoverage,
  type LineCount,
} from "./results.ts";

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
