/** Reads the formats in which tools report coverage. */

import { posix } from "node:path";
import { asNumber, asObject, isObject, type JsonObject } from "@dhelix-e2e/base";
import {
  type CoverageResults,
  coverageOf,
  DamagedReport,
  type FileCoverage,
  type LineCount,
  type LineHits,
  type Lines,
  lineCount,
  lineHits,
  wholeNumber,
} from "./results.ts";
import { childrenNamed, descendants, type XmlElement } from "./xml.ts";

export function readCobertura(root: XmlElement): CoverageResults {
  const files = descendants(root, "class").map((element): FileCoverage => {
    const { filename, name = "" } = element.attributes;
    const lines = childrenNamed(element, "lines")
      .flatMap((group) => childrenNamed(group, "line"))
      .map((line) => line.attributes);
    return [filename ?? name, lineHits(lines.map(({ number, hits }) => [number, hits]))];
  });
  const roots = descendants(root, "source").map(({ text }) => text);
  return coverageOf(files, roots);
}

/** Takes `example.com/m/a.go:3.24,5.2 1 0`: from line and column, to line and column, statements, runs. */
const GO_BLOCK = /^(.+):(\d+)\.\d+,(\d+)\.\d+ (\d+) (\d+)$/;
const MAX_LINE = 1_000_000;

/**
 * Reads what `-coverprofile` writes. Go counts blocks of statements, and a line ran if any block on it did: with
 * -coverpkg, each package's tests report every block.
 */
export function readGoProfile(text: string): CoverageResults {
  const files = new Map<string, LineHits>();
  for (const block of new Set(text.split("\n").map((one) => one.trim()))) {
    if (block === "" || block.startsWith("mode: ")) continue;
    const [, path, first, last, statements, runs] = GO_BLOCK.exec(block) ?? [];
    if (path === undefined || Number(last) > MAX_LINE) {
      throw new DamagedReport("a line is not a block of code");
    }
    if (statements === "0") continue;
    const lines: LineHits = files.get(path) ?? new Map();
    files.set(path, lines);
    for (let line = Number(first); line <= Number(last); line++) {
      lines.set(line, Number(runs) > 0 || lines.get(line) === true);
    }
  }
  return coverageOf(files);
}

const unwrapped = (entry: unknown): JsonObject => asObject(asObject(entry).data ?? entry);

export function isIstanbul(json: unknown): json is JsonObject {
  const isEntry = ({ statementMap, lines }: JsonObject): boolean =>
    isObject(statementMap) || isObject(lines);
  return isObject(json) && Object.values(json).map(unwrapped).every(isEntry);
}

function statementLines({ statementMap, s: hits, lines: summary }: JsonObject): Lines {
  if (!isObject(statementMap)) return lineCount(asObject(summary).covered, asObject(summary).total);
  const lineOf = (id: string): unknown => asObject(asObject(statementMap[id]).start).line;
  return lineHits(
    Object.keys(statementMap).map((id) => [lineOf(id), asNumber(asObject(hits)[id])]),
  );
}

/** Reads `coverage-final.json` and `coverage-summary.json`. */
export function readIstanbul(json: JsonObject): CoverageResults {
  const entries = Object.entries(json);
  const ofFiles = entries.length > 1 ? entries.filter(([path]) => path !== "total") : entries;
  return coverageOf(ofFiles.map(([path, entry]) => [path, statementLines(unwrapped(entry))]));
}

export const LCOV_RECORD = /^[ \t]*SF:/m;

function readRecord(record: string): FileCoverage[] {
  const field = (name: string): string | undefined =>
    new RegExp(`^${name}:(.*)$`, "m").exec(record)?.[1];
  const path = field("SF");
  if (path === undefined) return [];
  if (record.match(/^SF:/gm)?.length !== 1) {
    throw new DamagedReport(`the record of ${path} has no end`);
  }
  const mentions = [...record.matchAll(/^DA:(.*)$/gm)].map(([, entry = ""]) => entry.split(","));
  if (mentions.some(([, hits]) => !hits || Number.isNaN(Number(hits)))) {
    throw new DamagedReport(`a line of ${path} has no count`);
  }
  const lines = lineHits(mentions.map(([line, hits]) => [line, hits]));
  return [[path, lines.size > 0 ? lines : lineCount(field("LH") ?? 0, field("LF") ?? 0)]];
}

/** Counts `DA` lines. The totals `LH` and `LF` are used only where there are none. */
export function readLcov(text: string): CoverageResults {
  const lines = text.split("\n").map((line) => line.trim());
  const records = lines.join("\n").split(/^end_of_record$/m);
  if (LCOV_RECORD.test(records.pop() ?? "")) throw new DamagedReport("its last record has no end");
  return coverageOf(records.flatMap(readRecord));
}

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
  const lines = childrenNamed(file, "line").map((line) => line.attributes);
  const hits = lineHits(lines.map(({ nr, ci }) => [nr, ci]));
  const path = posix.join(folder, file.attributes.name ?? "");
  return [path, hits.size > 0 ? hits : lineCounter(file)];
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
