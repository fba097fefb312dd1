import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { EXIT } from "@dhelix-e2e/core/domain/outcome";
import { buildReport } from "@dhelix-e2e/reports/build/report";
import { compareReports } from "@dhelix-e2e/reports/compare/comparison";
import { readReportFile } from "@dhelix-e2e/reports/compare/report-file";
import { COMPARISON_FORMATS, formatFor } from "@dhelix-e2e/reports/formats";
import type { Report } from "@dhelix-e2e/reports/model/schema";
import { deliver } from "../../output/deliver.ts";
import { openRun, type WhereOptions } from "../../process/open-run.ts";

export interface CompareOptions extends WhereOptions {
  format?: string;
  json?: boolean;
  out?: string;
}

const RUN_REFERENCE = /^(last|\d[\da-f-]*)$/;

/** A run, a report.json, or an `--out` folder that holds one. */
async function openReport(reference: string, where: WhereOptions): Promise<Report> {
  const found = existsSync(reference) ? statSync(reference) : undefined;
  if (reference === "last" || (!found && RUN_REFERENCE.test(reference)))
    return buildReport(await openRun(reference, where));
  return readReportFile(found?.isDirectory() ? join(reference, "report.json") : reference);
}

export async function compare(base: string, next: string, options: CompareOptions): Promise<void> {
  const format = formatFor(options.json ? { format: "json" } : options, COMPARISON_FORMATS);
  const comparison = compareReports(await openReport(base, options), await openReport(next, options));
  deliver(await format.render(comparison), options.out);
  if (options.out !== undefined) process.stderr.write(`${comparison.answer}\n`);
  process.exitCode = comparison.answer === "regressed" ? EXIT.failed : EXIT.passed;
}
