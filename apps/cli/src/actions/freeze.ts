import { shellLine } from "@dhelix-e2e/base";
import { type FreezeOptions, freezeRun } from "@dhelix-e2e/library/runs/freeze";
import { warn } from "../output/print.ts";
import { holdSignalsDuringWrites } from "../process/interrupt.ts";

export async function freeze(reference: string, options: FreezeOptions): Promise<void> {
  holdSignalsDuringWrites();
  const { path, notes } = await freezeRun(reference, options);
  for (const note of notes) warn(note);
  const command = shellLine(["dhelix-e2e", "run", "--suite", path, "--mode", "scripted"]);
  process.stdout.write(
    `Wrote ${path} and its script.\n\nRun it, with any --agent:\n  ${command}\n`,
  );
}
