// Bundles everything into dist. Only tsx, which loads users' TypeScript, is installed beside it.
import { copyFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { bundleCli } from "./bundle-cli.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));

const common = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node20.19",
  format: "esm",
  logLevel: "warning",
  // Bundled CommonJS libraries still call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
};

/** Run inside the sandbox, which sees only dist/agents, so each is a single file. */
const agents = {
  reference: "packages/agents/src/reference/main.ts",
  "dhelix-lib": "packages/agents/src/dhelix-lib/main.ts",
  "acceptance-relay": "packages/core/src/checks/acceptance/relay.ts",
  relay: "packages/core/src/sandbox/relay.ts",
};

/** Runs in a browser: the script and style that each HTML report embeds. */
const viewer = {
  absWorkingDir: root,
  entryPoints: ["packages/reports/viewer/main.tsx"],
  bundle: true,
  minify: true,
  target: "es2023",
};

rmSync(new URL("../dist", import.meta.url), { recursive: true, force: true });
await Promise.all([
  bundleCli(root),
  build({ ...common, entryPoints: agents, outdir: "dist/agents", outExtension: { ".js": ".mjs" } }),
  build({ ...common, entryPoints: { nock: "apps/library/src/nock.ts" }, outdir: "dist" }),
  build({ ...viewer, outdir: "dist/viewer", logLevel: "warning" }),
]);
copyFileSync(`${root}apps/library/src/nock-api.d.ts`, `${root}dist/nock.d.ts`);
