import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import {
  buildReport,
  type Comparison,
  compareReports,
  type Gates,
  type Report,
  readReportFile,
} from "@dhelix-e2e/reports";
import { openRun, type WhereOptions } from "./runs/open.ts";

const RUN_REFERENCE = /^(last|\d[\da-f-]*)$/;

/** Takes a run id, a unique prefix of one, `last`, a report.json, or an `out` folder that holds one. */
export async function loadReport(reference: string, where: WhereOptions = {}): Promise<Report> {
  const found = existsSync(reference) ? statSync(reference) : undefined;
  if (reference === "last" || (!found && RUN_REFERENCE.test(reference))) {
    return buildReport(await openRun(reference, where));
  }
  return readReportFile(found?.isDirectory() ? join(reference, "report.json") : reference);
}

/** Says whether pass rates changed. Each side is a report, or whatever `loadReport` takes. */
export async function compare(
  base: Report | string,
  next: Report | string,
  options: WhereOptions & Gates = {},
): Promise<Comparison> {
  const reportOf = async (side: Report | string): Promise<Report> =>
    typeof side === "string" ? loadReport(side, options) : side;
  return compareReports(await reportOf(base), await reportOf(next), options);
}
