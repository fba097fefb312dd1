import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError, messageOf } from "@dhelix-e2e/base";
import { couldNameRun } from "@dhelix-e2e/core/run";
import {
  buildReport,
  type Comparison,
  compareReports,
  type Gates,
  type Report,
  readReportFile,
} from "@dhelix-e2e/reports";
import { openRun, type WhereOptions } from "./runs/open.ts";

/** Takes a report.json or an `out` folder that holds one; else a run's id, a unique prefix of one, its label or `last`. */
export async function loadReport(reference: string, where: WhereOptions = {}): Promise<Report> {
  const isFolder = existsSync(reference) && statSync(reference).isDirectory();
  const file = isFolder ? join(reference, "report.json") : reference;
  const meansFile = existsSync(file) || reference.endsWith(".json") || !couldNameRun(reference);
  if (meansFile && reference !== "last") return readReportFile(file);
  const state = await openRun(reference, where).catch((error: unknown) => {
    if (error?.constructor !== InputError) throw error;
    throw new InputError(`${file} does not exist.`, messageOf(error));
  });
  return buildReport(state);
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
