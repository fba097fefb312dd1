import { writeAtomically } from "@dhelix-e2e/core/atomic-write";
import { InputError, messageOf } from "@dhelix-e2e/fixtures/errors";
import { renderReport } from "@dhelix-e2e/reports/publish";
import { openRun, type WhereOptions } from "./open-run.ts";

export async function report(
  reference: string,
  options: WhereOptions & { format: string; out?: string },
): Promise<void> {
  const text = await renderReport(await openRun(reference, options), options.format);
  if (options.out === undefined) {
    process.stdout.write(text);
    return;
  }
  try {
    writeAtomically(options.out, text);
  } catch (error) {
    throw new InputError(
      `${options.out} cannot be written: ${messageOf(error)}`,
      "Give --out the path of a file in a writable folder.",
    );
  }
}
