/** What test and coverage reports say, whatever their format. */

export interface TestResults {
  kind: "tests";
  passed: number;
  skipped: number;
  failures: { name: string; message: string }[];
}

export interface LineCount {
  covered: number;
  total: number;
}

/** Whether each executable line ran, by line number. */
export type LineHits = Map<number, boolean>;

/** Some formats give only the count. */
export type Lines = LineHits | LineCount;

/** The path is as the report spells it. */
export type FileCoverage = [path: string, lines: Lines];

export interface CoverageResults {
  kind: "coverage";
  /** Folders that the report's relative paths start from. */
  roots: string[];
  files: { path: string; lines: Lines }[];
}

export type Results = TestResults | CoverageResults;

/** A report in a known format that is damaged or cut short. */
export class DamagedReport extends Error {}

export const noTests = (): TestResults => ({ kind: "tests", passed: 0, skipped: 0, failures: [] });

export function coverageOf(files: Iterable<FileCoverage>, roots: string[] = []): CoverageResults {
  return { kind: "coverage", roots, files: [...files].map(([path, lines]) => ({ path, lines })) };
}

export function countOf(lines: Lines): LineCount {
  if (!(lines instanceof Map)) return lines;
  return { covered: [...lines.values()].filter(Boolean).length, total: lines.size };
}

/** A line that is named twice ran if either mention says so. */
export function lineHits(mentions: Iterable<[line: unknown, runs: unknown]>): LineHits {
  const lines: LineHits = new Map();
  for (const [number, runs] of mentions) {
    const line = wholeNumber(number, "a line number");
    lines.set(line, Number(runs) > 0 || lines.get(line) === true);
  }
  return lines;
}

export function wholeNumber(value: unknown, what: string): number {
  const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  if (typeof number === "number" && Number.isInteger(number) && number >= 0) return number;
  throw new DamagedReport(`${what} is not a whole number`);
}

export function lineCount(covered: unknown, total: unknown): LineCount {
  const count = {
    covered: wholeNumber(covered, "a count of lines"),
    total: wholeNumber(total, "a count of lines"),
  };
  if (count.covered > count.total) throw new DamagedReport("it has more covered lines than lines");
  return count;
}
