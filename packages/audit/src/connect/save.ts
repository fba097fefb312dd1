import { agentFileSchema, type Calibration } from "@dhelix-e2e/agents";
import { asObject, isObject } from "@dhelix-e2e/base";
import { readDataFile } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { updateFile } from "../update-text.ts";

/**
 * A file outranks every later calibration. So it gets neither `usesTools`, which holds only for the script's model, nor
 * a lack that its maintainer may mend.
 */
const isWorthSaving = ([field, value]: [string, unknown]): boolean =>
  field in agentFileSchema.shape &&
  !["formatVersion", "usesTools"].includes(field) &&
  value !== false &&
  !(isObject(value) && Object.keys(value).length === 0);

/** Adds to an agent file what it does not say yet, and gives the names of those fields. Its comments stay. */
export function saveCalibration(path: string, calibration: Calibration): string[] {
  const said = readDataFile(path, z.record(z.string(), z.unknown()));
  const added = Object.entries(calibration)
    .filter(isWorthSaving)
    .flatMap(([field, found]): [string, unknown][] => {
      if (said[field] === undefined) return [[field, found]];
      if (field !== "tools" && field !== "failure") return [];
      const unsaid = Object.entries(asObject(found)).filter(
        ([key]) => !(key in asObject(said[field])),
      );
      return unsaid.length > 0 ? [[field, Object.fromEntries(unsaid)]] : [];
    });
  if (added.length === 0) return [];
  const fix = "Make it writable, or leave out --write.";
  updateFile(path, Object.fromEntries(added), !/\.json$/i.test(path), fix);
  return added.map(([field]) => field);
}
