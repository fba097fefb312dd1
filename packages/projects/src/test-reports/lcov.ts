import {
  type CoverageResults,
  coverageOf,
  DamagedReport,
  type FileCoverage,
  lineCount,
  lineHits,
} from "./results.ts";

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
