import { statSync, writeFileSync } from "node:fs";
import { writeAtomically } from "@dhelix-e2e/base/atomic-write";
import { InputError, messageOf } from "@dhelix-e2e/base/errors";

/** To the file that `--out` names, or else to stdout. */
export function deliver(text: string, out: string | undefined): void {
  if (out === undefined) {
    process.stdout.write(text);
    return;
  }
  try {
    // Renaming a draft over a pipe or a device would replace it.
    if (statSync(out, { throwIfNoEntry: false })?.isFile() === false) writeFileSync(out, text);
    else writeAtomically(out, text);
  } catch (error) {
    throw new InputError(
      `${out} cannot be written: ${messageOf(error)}`,
      "Give --out the path of a file in a writable folder.",
    );
  }
}
