#!/usr/bin/env node
function refuse(message) {
  console.error(`error: ${message}`);
  process.exitCode = 2;
}

const cli = new URL("../dist/cli.js", import.meta.url);
if (!process.getBuiltinModule) {
  refuse(`Node ${process.version} is too old.\nInstall Node 20.19 or later.`);
} else if (!process.getBuiltinModule("node:fs").existsSync(cli)) {
  refuse(
    "dhelix-e2e is not built.\nInstall it again without --ignore-scripts, or run `npm run build` in its folder.",
  );
} else {
  process.getBuiltinModule("node:module").enableCompileCache?.();
  await import(cli);
}
