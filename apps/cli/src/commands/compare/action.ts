import { EXIT } from "@dhelix-e2e/core/domain/outcome";
import { compare as compareRuns, loadReport } from "@dhelix-e2e/library/reports";
import type { WhereOptions } from "@dhelix-e2e/library/runs/open";
import type { Gates } from "@dhelix-e2e/reports/compare/gates";
import { COMPARISON_FORMATS, formatFor } from "@dhelix-e2e/reports/formats";
import { deliver } from "../../output/deliver.ts";

export interface CompareOptions extends WhereOptions, Gates {
  format?: string;
  json?: boolean;
  out?: string;
}

export async function compare(base: string, next: string, options: CompareOptions): Promise<void> {
  const format = formatFor(options.json ? { format: "json" } : options, COMPARISON_FORMATS);
  const report = await loadReport(next, options);
  const comparison = await compareRuns(base, report, options);
  deliver(await format.render({ comparison, next: report }), options.out);
  const missed = comparison.gates.filter(({ met }) => !met);
  if (options.out !== undefined) {
    const lines = [comparison.answer, ...missed.map(({ message }) => `Missed a gate. ${message}`)];
    process.stderr.write(`${lines.join("\n")}\n`);
  }
  const hasFailed = comparison.answer === "regressed" || missed.length > 0;
  process.exitCode = hasFailed ? EXIT.failed : EXIT.passed;
}
