import { EXIT } from "@dhelix-e2e/core";
import { compare as compareRuns, loadReport } from "@dhelix-e2e/library/reports";
import type { WhereOptions } from "@dhelix-e2e/library/runs/open";
import { COMPARISON_FORMATS, comparisonDocument, formatFor, type Gates } from "@dhelix-e2e/reports";
import { isForReading, printDocument } from "../output/document.ts";
import { deliver, say } from "../output/print.ts";

export interface CompareOptions extends WhereOptions, Gates {
  format?: string;
  json?: boolean;
  out?: string;
}

export async function compare(base: string, next: string, options: CompareOptions): Promise<void> {
  const format = formatFor(options.json ? { format: "json" } : options, COMPARISON_FORMATS);
  const report = await loadReport(next, options);
  const comparison = await compareRuns(base, report, options);
  if (isForReading(options)) await printDocument(comparisonDocument(comparison));
  else deliver(await format.render(comparison, report), options.out);
  const missed = comparison.gates.filter(({ met }) => !met);
  if (options.out !== undefined) {
    say(comparison.answer);
    for (const { message } of missed) say(`Missed a gate. ${message}`);
  }
  const hasFailed = comparison.answer === "regressed" || missed.length > 0;
  // With --max-apart, the user has said how many sessions may lack a result.
  const isBlind = comparison.lostResults.length > 0 && options.maxApart === undefined;
  const lost = comparison.lostResults.join(", ");
  if (isBlind) say(`Too many sessions of the new run have no result in: ${lost}.`);
  if (hasFailed) process.exitCode = EXIT.failed;
  else process.exitCode = isBlind ? EXIT.unusable : EXIT.passed;
}
