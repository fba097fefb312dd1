import { statSync, writeFileSync } from "node:fs";
import { InputError, messageOf, neutralize, writeAtomically } from "@dhelix-e2e/base";

/** Rows as aligned columns. */
export function formatTable(rows: readonly (readonly (string | number)[])[]): string {
  const cells = rows.map((row) => row.map((cell) => neutralize(`${cell}`).replace(/\s+/g, " ")));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  }
  const padded = cells.map((row) => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)));
  return padded.map((row) => `${row.join("  ").trimEnd()}\n`).join("");
}

/** Does `write`, and words its failure as the user's to fix. */
export function writingTo<T>(path: string, fix: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    throw new InputError(`${path} cannot be written: ${messageOf(error)}`, fix);
  }
}

/** To the file that `--out` names, or else to stdout. */
export function deliver(text: string, out: string | undefined): void {
  if (out === undefined) return void process.stdout.write(text);
  writingTo(out, "Give --out the path of a file in a writable folder.", () => {
    // Renaming a draft over a pipe or a device would replace it.
    if (statSync(out, { throwIfNoEntry: false })?.isFile() === false) writeFileSync(out, text);
    else writeAtomically(out, text);
  });
}

/** What is drawn at the foot of a terminal must be wiped before a line is written below it. */
export const beforeSaying = new Set<() => void>();

/** For text that is known to be safe, and may hold colours. */
export function sayAsItIs(text: string): void {
  for (const wipe of beforeSaying) wipe();
  process.stderr.write(`${text}\n`);
}

/** For the user, on stderr, so that stdout holds only what a script would read. */
export const say = (message: string): void => sayAsItIs(neutralize(message));

/** The result, on stdout. */
export function print(text: string): void {
  process.stdout.write(`${neutralize(text)}\n`);
}

export const warn = (message: string): void => say(`warning: ${message}`);

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}
