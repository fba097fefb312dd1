/** Writes a frozen suite into its folder, whole or not at all. */
import { mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { InputError, messageOf } from "@dhelix-e2e/base";
import { idFromName } from "@dhelix-e2e/base/input";
import { type FrozenFiles, layDown } from "@dhelix-e2e/sandbox/workspace";
import type { Plugins } from "../../plugins/plugins.ts";
import { loadSuiteFile } from "../../suite/load.ts";

/** Inside `--out`. One that a killed process left does not stand in the way of the next try. */
const DRAFT_FOLDER = ".dhelix-e2e-draft";
const SUITE_FILE = "suite.yaml";

export const idOfFolder = (out: string): string | undefined => idFromName(basename(resolve(out)));

/** Throws InputError. */
export function requireNewFolder(out: string): void {
  const found = statSync(out, { throwIfNoEntry: false });
  if (found && (!found.isDirectory() || readdirSync(out).some((name) => name !== DRAFT_FOLDER))) {
    throw new InputError(
      `${out} already exists, so nothing was written.`,
      "Give --out a new or empty folder.",
    );
  }
}

/** Fills `out` with all that `write` makes, or leaves it as it was. It may be the current folder, so it is never replaced. */
function fillFolder(out: string, write: (draft: string) => void): void {
  const draft = join(out, DRAFT_FOLDER);
  rmSync(draft, { recursive: true, force: true });
  const firstMade = mkdirSync(draft, { recursive: true }) ?? draft;
  try {
    write(draft);
  } catch (error) {
    rmSync(firstMade, { recursive: true, force: true });
    throw error;
  }
  for (const name of readdirSync(draft)) renameSync(join(draft, name), join(out, name));
  rmSync(draft, { recursive: true });
}

/** Returns the path of the suite file. `ifUnloadable` is the fix for a suite that would not load. Throws InputError. */
export function writeSuiteFolder(
  out: string,
  files: FrozenFiles,
  plugins: Plugins,
  ifUnloadable?: string,
): string {
  try {
    fillFolder(out, (draft) => {
      layDown(files, draft);
      loadSuiteFile(join(draft, SUITE_FILE), plugins);
    });
  } catch (error) {
    const cause = messageOf(error).replaceAll(`${DRAFT_FOLDER}/`, "");
    if (error instanceof InputError) {
      const [first] = cause.split("\n");
      throw new InputError(
        `The suite would not load, so nothing was written: ${first}`,
        ifUnloadable,
      );
    }
    throw new InputError(`${out} cannot be written: ${cause}`, "Give --out a writable folder.");
  }
  return join(out, SUITE_FILE);
}
