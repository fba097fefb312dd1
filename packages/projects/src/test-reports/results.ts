/** What test and coverage reports say, whatever their format. */

export interface TestFailure {
  name: string;
  message: string;
}

export interface TestResults {
  kind: "tests";
  passed: number;
  skipped: number;
  failures: TestFailure[];
}

export interface LineCount {
  covered: number;
  total: number;
}

/** Whether each executable line ran, by line number. */
export type LineHits = Map<number, boolean>;

export interface FileCoverage {
  /** As the report spells it. */
  path: string;
  /** Some formats give only the count. */
  lines: LineHits | LineCount;
}

export interface CoverageResults {
  kind: "coverage";
  /** Folders that the report's relative paths start from. */
  roots: string[];
  files: FileCoverage[];
}

export type Results = TestResults | CoverageResults;

/** A report in a known format that is damaged or cut short. */
export class DamagedReport extends Error {}

export function countOf(lines: LineHits | LineCount): LineCount {
  if (!(lines instanceof Map)) return lines;
  return { covered: [...lines.values()].filter(Boolean).length, total: lines.size };
}

/** A line that is named twice ran if either mention says so. */
export function addHit(lines: LineHits, line: number, ran: boolean): void {
  lines.set(line, ran || lines.get(line) === true);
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
