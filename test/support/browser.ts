import { findProgram } from "@dhelix-e2e/sandbox/confinement/environment";
import { chromium } from "playwright-core";

export function launchBrowser() {
  const found = ["chromium", "chromium-browser", "google-chrome"].map((name) =>
    findProgram(name, process.env.PATH),
  );
  return chromium.launch({ executablePath: found.find(Boolean) });
}
