import { chromium } from "playwright-core";
import { findProgram } from "../../packages/sandbox/src/confinement/environment.ts";

export function launchBrowser() {
  const found = ["chromium", "chromium-browser", "google-chrome"].map((name) =>
    findProgram(name, process.env.PATH),
  );
  return chromium.launch({ executablePath: found.find(Boolean) });
}
