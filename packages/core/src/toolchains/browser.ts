/** Finds a Chromium where users have one. */

import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { InputError } from "@dhelix-e2e/base";
import { installHint } from "@dhelix-e2e/sandbox";
import { isWithin } from "@dhelix-e2e/sandbox/workspace";
import type { BrowserProgram, FoundBrowser } from "../domain/browser.ts";
import type { RunSettings } from "../domain/manifest.ts";
import { checksOf, type Suite } from "../domain/suite.ts";
import type { Confinement } from "./confinement.ts";
import { tryInside } from "./trial.ts";

const TRIAL_TIMEOUT_MS = 60_000;
const ON_PATH = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "microsoft-edge",
];
const MAC_APPS = ["Google Chrome", "Chromium", "Microsoft Edge"];
const PLAYWRIGHT_CACHES = [".cache/ms-playwright", "Library/Caches/ms-playwright"];
const PLAYWRIGHT_PROGRAM =
  /^chromium.*\/(chrome|chrome-headless-shell|headless_shell|MacOS\/(Chromium|Google Chrome for Testing))$/;

export type BrowserSettings = Pick<RunSettings, "browser" | "environment">;

function* usualPlaces(): Generator<string> {
  yield* ON_PATH;
  for (const folder of ["/Applications", join(homedir(), "Applications")]) {
    yield* MAC_APPS.map((name) => join(folder, `${name}.app`, "Contents", "MacOS", name));
  }
  const usual = PLAYWRIGHT_CACHES.map((folder) => join(homedir(), folder));
  for (const cache of [process.env.PLAYWRIGHT_BROWSERS_PATH ?? "", ...usual].filter(existsSync)) {
    const paths = readdirSync(cache, { recursive: true, encoding: "utf8" });
    const programs = paths.filter((path) => PLAYWRIGHT_PROGRAM.test(path));
    const newestFirst = programs.sort().reverse();
    yield* newestFirst.map((one) => join(cache, one));
  }
}

function withItsFolder(program: string): BrowserProgram {
  const folder = /^.*?\.app(?=\/)/.exec(program)?.[0] ?? dirname(program);
  return { program, readable: [isWithin(folder, homedir()) ? program : folder] };
}

/** The first that runs in the sandbox. A snap does not, and nor does the script that stands for one. */
export async function findBrowser(
  { browser: mode, environment }: BrowserSettings,
  confinement: Confinement,
): Promise<FoundBrowser> {
  if (mode === "off") return { whyNot: "the browser is switched off" };
  const { image, locate } = confinement;
  const chosen = image ? undefined : environment.CHROME_PATH;
  let whyNot = chosen
    ? `CHROME_PATH names no program (${chosen})`
    : `no Chromium, Chrome or Edge was found${image ? " in the image" : ""}`;
  for (const name of chosen ? [chosen] : image ? ON_PATH : usualPlaces()) {
    const path = locate(name);
    if (path === undefined) continue;
    const found = image ? { program: name, readable: [] } : withItsFolder(path);
    // A snap's link leads to snap itself, which also has a version to tell.
    const { code, output } = await tryInside(confinement, {
      command: [found.program, "--version"],
      readable: found.readable,
      timeoutMs: TRIAL_TIMEOUT_MS,
    });
    if (code === 0 && /\b\d+\.\d+\.\d+\.\d+\b/.test(output)) return found;
    whyNot = `${name} does not run in the sandbox`;
  }
  return { whyNot };
}

export const opensPages = (suite: Suite): boolean =>
  checksOf(suite).some(({ steps }) => Array.isArray(steps) && steps.some((step) => step.open));

/** Refuses before anything is spent. Throws InputError. */
export async function requireBrowser(
  suite: Suite,
  settings: BrowserSettings,
  confinement: Confinement,
): Promise<void> {
  if (settings.browser !== "required" || !opensPages(suite)) return;
  const found = await findBrowser(settings, confinement);
  if ("program" in found) return;
  const fix = confinement.image
    ? "Add the chromium package to the image."
    : `Get ${installHint("chromium")}.`;
  throw new InputError(`--browser required cannot be met: ${found.whyNot}.`, fix);
}
