import { posix } from "node:path";
import {
  type CoverageResults,
  coverageOf,
  DamagedReport,
  type FileCoverage,
  type LineCount,
  wholeNumber,
} from "./results.ts";
import { childrenNamed, descendants, type XmlElement } from "./xml.ts";

function plus(count: LineCount, covered: unknown, missed: unknown): LineCount {
  const ran = wholeNumber(covered, "a count of covered lines");
  const lines = ran + wholeNumber(missed, "a count of missed lines");
  return { covered: count.covered + ran, total: count.total + lines };
}

const NO_LINES: LineCount = { covered: 0, total: 0 };

function lineCounter(element: XmlElement): LineCount {
  const counter = childrenNamed(element, "counter").find((one) => one.attributes.type === "LINE");
  return counter ? plus(NO_LINES, counter.attributes.covered, counter.attributes.missed) : NO_LINES;
}

function sourceFile(folder: string, file: XmlElement): FileCoverage {
  const hits = childrenNamed(file, "line").map(({ attributes }): [number, boolean] => [
    wholeNumber(attributes.nr, "a line number"),
    Number(attributes.ci) > 0,
  ]);
  const path = posix.join(folder, file.attributes.name ?? "");
  return [path, hits.length > 0 ? new Map(hits) : lineCounter(file)];
}

/** Lines, never instructions. */
export function readJacocoXml(root: XmlElement): CoverageResults {
  const files = descendants(root, "package").flatMap((group) =>
    childrenNamed(group, "sourcefile").map((file) => sourceFile(group.attributes.name ?? "", file)),
  );
  const whole = lineCounter(root);
  if (files.length > 0 || whole.total === 0) return coverageOf(files);
  return coverageOf([[root.attributes.name ?? "report", whole]]);
}

function cellsOf(row: string): string[] {
  return [...`,${row}`.matchAll(/,(?:"((?:[^"]|"")*)"|([^,]*))/g)].map(
    ([, quoted, plain]) => quoted ?? plain ?? "",
  );
}

/** Rows are classes. Nested ones are added to the outermost, which names the file, without its extension. */
export function readJacocoCsv(text: string): CoverageResults {
  const [header = [], ...rows] = text.trim().split("\n").map(cellsOf);
  const counts = new Map<string, LineCount>();
  for (const row of rows) {
    if (row.length !== header.length) {
      throw new DamagedReport("a row has the wrong number of columns");
    }
    const cell = (name: string): string => row[header.indexOf(name)] ?? "";
    const folder = cell("PACKAGE") === "default" ? "" : cell("PACKAGE").replaceAll(".", "/");
    const path = posix.join(folder, cell("CLASS").split(/[.$]/)[0] ?? "");
    counts.set(path, plus(counts.get(path) ?? NO_LINES, cell("LINE_COVERED"), cell("LINE_MISSED")));
  }
  return coverageOf(counts);
}
