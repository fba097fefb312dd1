import type { Entry } from "./leftovers.ts";
import type { Project } from "./project-check.ts";

const MAX_SCRIPT_BYTES = 1024 * 1024;
/** Anything shorter holds no result, and might be found anywhere. */
const MIN_REPORT_LENGTH = 20;

/** What is left of a text however a script quotes, escapes or wraps it. */
const essence = (text: string): string => text.replace(/\\+[nrt]|[\s"'`\\+,]/g, "");

/**
 * For each report, the files from before the run that already held it: as a whole, anywhere in the workspace,
 * or inside a script. The suite's own starting files are trusted.
 */
export function findOriginals(
  reports: readonly (Entry & { text?: string })[],
  before: readonly Entry[],
  { files, filesAfter }: Project,
): Map<string, string[]> {
  const originals = new Map<string, string[]>();
  const sought = reports
    .map((report) => ({ ...report, text: essence(report.text ?? "") }))
    .filter(({ text }) => text.length >= MIN_REPORT_LENGTH);
  const written = new Set(files.list());
  const given = filesAfter(-1);
  const trusted = new Set<string>();
  for (const { path, bytes, isLink } of before) {
    const isScript = written.has(path) && bytes <= MAX_SCRIPT_BYTES;
    const possible = sought.filter(
      (report) => report.bytes === bytes || (isScript && report.text.length <= bytes),
    );
    if (isLink || possible.length === 0) continue;
    const text = files.readText(path) ?? "";
    const held = essence(text);
    for (const report of possible.filter((candidate) => held.includes(candidate.text))) {
      if (given.readText(path) === text) trusted.add(report.path);
      originals.set(report.path, [...(originals.get(report.path) ?? []), path]);
    }
  }
  for (const path of trusted) originals.delete(path);
  return originals;
}
