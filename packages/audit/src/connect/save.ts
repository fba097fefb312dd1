import { realpathSync } from "node:fs";
import { agentFileSchema, type Calibration } from "@dhelix-e2e/agents";
import { asObject, InputError, isObject, messageOf, writeAtomically } from "@dhelix-e2e/base";
import { readDataFile, readTextFile } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { updateJson, updateYaml } from "../update-text.ts";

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
  try {
    const update = /\.json$/i.test(path) ? updateJson : updateYaml;
    writeAtomically(realpathSync(path), update(readTextFile(path), Object.fromEntries(added)));
  } catch (error) {
    throw new InputError(
      `${path} cannot be written: ${messageOf(error)}`,
      "Make it writable, or leave out --write.",
    );
  }
  return added.map(([field]) => field);
}
