import { InputError } from "@dhelix-e2e/base/errors";
import { BROWSERS, type BrowserMode, NO_BROWSER } from "../domain/browser.ts";
import type { Suite } from "../domain/suite.ts";
import { findProgram } from "../sandbox/environment.ts";

function opensPages({ turns, checks }: Suite): boolean {
  const all = [...turns.flatMap((turn) => turn.checks), ...checks];
  return all.some(({ steps }) => Array.isArray(steps) && steps.some((step) => step.open));
}

/** Refuses before anything is spent. Throws InputError. */
export function requireBrowser(
  suites: readonly Suite[],
  mode: BrowserMode | undefined,
  path: string | undefined,
): void {
  if (mode !== "required" || !suites.some(opensPages)) return;
  if (BROWSERS.some((name) => findProgram(name, path))) return;
  throw new InputError(
    `--browser required cannot be met: ${NO_BROWSER}.`,
    "Install the chromium package, or do without --browser required.",
  );
}
