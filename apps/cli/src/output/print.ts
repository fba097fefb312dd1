import { statSync, writeFileSync } from "node:fs";
import { InputError, messageOf, neutralize, writeAtomically } from "@dhelix-e2e/base";

/** Rows as aligned columns. */
export function formatTable(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map((cell) => neutralize(cell).replace(/\s+/g, " ")));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  }
  return cells
    .map(
      (row) =>
        `${row
          .map((cell, at) => cell.padEnd(widths[at] ?? 0))
          .join("  ")
          .trimEnd()}\n`,
    )
    .join("");
}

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

/** For the user, on stderr, so that stdout holds only what a script would read. */
export function say(message: string): void {
  process.stderr.write(`${neutralize(message)}\n`);
}

/** The result, on stdout. */
export function print(text: string): void {
  process.stdout.write(`${neutralize(text)}\n`);
}

export const warn = (message: string): void => say(`warning: ${message}`);

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}
