import { asNumber, asObject, isObject, type JsonObject } from "@dhelix-e2e/base";
import {
  addHit,
  type CoverageResults,
  type FileCoverage,
  type LineHits,
  lineCount,
  wholeNumber,
} from "./results.ts";

const unwrapped = (entry: unknown): JsonObject => asObject(asObject(entry).data ?? entry);

export function isIstanbul(json: unknown): json is JsonObject {
  const isEntry = ({ statementMap, lines }: JsonObject): boolean =>
    isObject(statementMap) || isObject(lines);
  return isObject(json) && Object.values(json).map(unwrapped).every(isEntry);
}

function linesOf({ statementMap, s: hits, lines: summary }: JsonObject): FileCoverage["lines"] {
  if (!isObject(statementMap)) return lineCount(asObject(summary).covered, asObject(summary).total);
  const lines: LineHits = new Map();
  for (const [id, place] of Object.entries(statementMap)) {
    const line = wholeNumber(asObject(asObject(place).start).line, "a line number");
    addHit(lines, line, asNumber(asObject(hits)[id]) > 0);
  }
  return lines;
}

/** Reads `coverage-final.json` and `coverage-summary.json`. */
export function readIstanbul(json: JsonObject): CoverageResults {
  const entries = Object.entries(json);
  const ofFiles = entries.length > 1 ? entries.filter(([path]) => path !== "total") : entries;
  const files = ofFiles.map(([path, entry]) => ({ path, lines: linesOf(unwrapped(entry)) }));
  return { kind: "coverage", roots: [], files };
}
