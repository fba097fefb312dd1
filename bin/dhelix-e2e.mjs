#!/usr/bin/env node
import { existsSync } from "node:fs";

const cli = new URL("../dist/cli.js", import.meta.url);
if (existsSync(cli)) {
  await import(cli);
} else {
  console.error(
    "error: dhelix-e2e is not built.\nInstall it again without --ignore-scripts, or run `npm run build` in its folder.",
  );
  process.exitCode = 2;
}
