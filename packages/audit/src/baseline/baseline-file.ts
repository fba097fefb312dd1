import { existsSync, realpathSync } from "node:fs";
import { InputError, messageOf, writeAtomically } from "@dhelix-e2e/base";
import { readDataFile, readTextFile } from "@dhelix-e2e/base/input";
import { stringify } from "yaml";
import { type Baseline, baselineSchema, EMPTY_BASELINE } from "../baseline.ts";
import { updateJson, updateYaml } from "./update-text.ts";

/** Throws InputError. A file that is about to be written need not exist. */
export function readBaseline(path: string, isUpdate: boolean): Baseline {
  if (existsSync(path)) return readDataFile(path, baselineSchema);
  if (isUpdate) return EMPTY_BASELINE;
  throw new InputError(
    `The baseline ${path} does not exist.`,
    "Write it by adding --update-baseline, or check the path.",
  );
}

function textOf(path: string, baseline: Baseline): string {
  const isYaml = /\.ya?ml$/i.test(path);
  if (existsSync(path)) return (isYaml ? updateYaml : updateJson)(readTextFile(path), baseline);
  return isYaml ? stringify(baseline) : `${JSON.stringify(baseline, null, 2)}\n`;
}

/** As YAML if the name says so, and otherwise as JSON. The file's comments stay. */
export function writeBaseline(path: string, baseline: Baseline): void {
  try {
    writeAtomically(existsSync(path) ? realpathSync(path) : path, textOf(path, baseline));
  } catch (error) {
    throw new InputError(
      `${path} cannot be written: ${messageOf(error)}`,
      "Give --baseline the path of a file in a writable folder.",
    );
  }
}
