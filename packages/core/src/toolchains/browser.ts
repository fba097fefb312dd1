import { InputError } from "@dhelix-e2e/base/errors";
import { BROWSERS, type BrowserMode, NO_BROWSER } from "../domain/browser.ts";
import type { Suite } from "../domain/suite.ts";
import type { Confinement } from "./confinement.ts";

function opensPages({ turns, checks }: Suite): boolean {
  const all = [...turns.flatMap((turn) => turn.checks), ...checks];
  return all.some(({ steps }) => Array.isArray(steps) && steps.some((step) => step.open));
}

/** Refuses before anything is spent. Throws InputError. */
export function requireBrowser(
  suite: Suite,
  mode: BrowserMode | undefined,
  { locate, image }: Pick<Confinement, "locate" | "image">,
): void {
  if (mode !== "required" || !opensPages(suite)) return;
  if (BROWSERS.some((name) => locate(name) !== undefined)) return;
  throw new InputError(
    `--browser required cannot be met: ${NO_BROWSER}${image ? " in the image" : ""}.`,
    `Install the chromium package${image ? " there" : ""}, or do without --browser required.`,
  );
}
