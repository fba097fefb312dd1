import { asNumber, asObject, InputError, parseJson } from "@dhelix-e2e/base";
import { readTextFile } from "@dhelix-e2e/base/input";
import { REPORT_FORMAT_VERSION } from "../model/constants.ts";
import { type Report, reportSchema } from "../model/schema.ts";

const MAX_REPORT_BYTES = 256 * 1024 * 1024;
const FIX = "Make one with `dhelix-e2e report RUN --format json --out report.json`.";

export function readReportFile(path: string): Report {
  const content = parseJson(readTextFile(path, MAX_REPORT_BYTES));
  if (content === undefined) throw new InputError(`${path} is not JSON, or was cut short.`, FIX);
  if (asNumber(asObject(content).formatVersion) > REPORT_FORMAT_VERSION) {
    throw new InputError(
      `${path} was written by a newer dhelix-e2e.`,
      "Upgrade dhelix-e2e to read it.",
    );
  }
  const { data, error } = reportSchema.safeParse(content);
  if (data) return data;
  const [issue] = error.issues;
  throw new InputError(
    `${path} is not a report.json. At ${issue?.path.join(".") || "its top"}: ${issue?.message}.`,
    FIX,
  );
}
