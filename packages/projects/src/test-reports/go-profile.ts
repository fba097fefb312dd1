import { type CoverageResults, coverageOf, DamagedReport, type LineHits } from "./results.ts";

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
