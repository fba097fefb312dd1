import {
  addHit,
  type CoverageResults,
  DamagedReport,
  type FileCoverage,
  type LineHits,
  lineCount,
  wholeNumber,
} from "./results.ts";

export function isLcov(text: string): boolean {
  return /^[ \t]*SF:/m.test(text);
}

function readRecord(record: string): FileCoverage[] {
  const field = (name: string): string | undefined =>
    new RegExp(`^${name}:(.*)$`, "m").exec(record)?.[1];
  const path = field("SF");
  if (path === undefined) return [];
  if (record.match(/^SF:/gm)?.length !== 1) {
    throw new DamagedReport(`the record of ${path} has no end`);
  }
  const lines: LineHits = new Map();
  for (const [, entry = ""] of record.matchAll(/^DA:(.*)$/gm)) {
    const [line, hits] = entry.split(",");
    if (!hits || Number.isNaN(Number(hits))) {
      throw new DamagedReport(`a line of ${path} has no count`);
    }
    addHit(lines, wholeNumber(line, "a line number"), Number(hits) > 0);
  }
  return [{ path, lines: lines.size > 0 ? lines : lineCount(field("LH") ?? 0, field("LF") ?? 0) }];
}

/** Counts `DA` lines. The totals `LH` and `LF` are used only where there are none. */
export function readLcov(text: string): CoverageResults {
  const records = text
    .split("\n")
    .map((line) => line.trim())
    .join("\n")
    .split(/^end_of_record$/m);
  if (isLcov(records.pop() ?? "")) throw new DamagedReport("its last record has no end");
  return { kind: "coverage", roots: [], files: records.flatMap(readRecord) };
}
