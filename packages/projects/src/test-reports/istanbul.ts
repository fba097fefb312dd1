import { asNumber, asObject, isObject, type JsonObject } from "@dhelix-e2e/base";
import { type CoverageResults, coverageOf, type Lines, lineCount, lineHits } from "./results.ts";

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
