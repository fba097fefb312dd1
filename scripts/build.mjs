// Bundles everything into dist. Only tsx, which loads users' TypeScript, is installed beside it.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";
import { parse } from "yaml";
import { bundleLayers } from "./bundle-layers.mjs";
import { bundleTypes } from "./bundle-types.mjs";
import { directImports } from "./direct-imports.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));

/** Each is one file. Those in dist/agents run inside the sandbox, which sees no other part of dist. */
const PROGRAMS = {
  "dist/agents/reference.mjs": "packages/agents/src/reference/main.ts",
  "dist/agents/mcp-sdk.mjs": "packages/agents/src/reference/mcp-sdk.ts",
  "dist/agents/dhelix-lib.mjs": "packages/agents/src/dhelix-lib/main.ts",
  "dist/agents/mcp-server.mjs": "packages/agents/src/mcp-server/main.ts",
  "dist/agents/acceptance-relay.mjs": "packages/projects/src/acceptance/relay.ts",
  "dist/agents/call-runner.mjs": "packages/projects/src/calls/runner.ts",
  "dist/plugin.js": "apps/library/src/plugin.ts",
  "dist/nock.js": "apps/library/src/nock.ts",
  // Jest's default mode cannot import an ES module.
  "dist/test.cjs": "apps/library/src/test/index.ts",
};

const separateMcpSdk = {
  name: "separate-mcp-sdk",
  resolveId: (id) => (id === "./mcp-sdk.ts" ? { id: "./mcp-sdk.mjs", external: true } : null),
};

function bundleProgram([file, input]) {
  return build({
    cwd: root,
    input,
    platform: "node",
    plugins: [directImports(), separateMcpSdk],
    transform: { target: "node20.19" },
    checks: { pluginTimings: false },
    output: {
      file,
      format: file.endsWith(".cjs") ? "cjs" : "esm",
      codeSplitting: false,
      comments: { legal: true, annotation: false, jsdoc: false },
    },
  });
}

/** Runs in a browser: the script and style that each HTML report embeds. */
function bundleViewer() {
  const styles = join(root, "packages/reports/viewer/styles");
  const sheets = readdirSync(styles).sort();
  mkdirSync(join(root, "dist/viewer"), { recursive: true });
  writeFileSync(
    join(root, "dist/viewer/main.css"),
    sheets.map((name) => readFileSync(join(styles, name), "utf8")).join(""),
  );
  return build({
    cwd: root,
    input: "packages/reports/viewer/main.tsx",
    tsconfig: "packages/reports/viewer/tsconfig.json",
    plugins: [directImports()],
    transform: { target: "es2023" },
    output: { file: "dist/viewer/main.js", format: "iife", minify: true },
  });
}

/** Playwright is a bundle already, which finds its parts by path. Its viewers, tools and types are left out. */
function copyPlaywright() {
  const from = dirname(fileURLToPath(import.meta.resolve("playwright-core")));
  return cp(from, join(root, "dist/playwright-core"), {
    recursive: true,
    filter: (path) => !/^(bin|types|lib\/(vite|tools))$|\.d\.ts$/.test(relative(from, path)),
  });
}

/** Parsing a suite's YAML takes longer than replaying its turns. `parseDataFile` finds these by the text's hash. */
function parseSuites() {
  mkdirSync(join(root, "dist/parsed"), { recursive: true });
  const names = readdirSync(join(root, "suites"), { recursive: true });
  for (const name of names.filter((one) => /^[^/]+\/[^/]+\.yaml$/.test(one))) {
    const text = readFileSync(join(root, "suites", name), "utf8");
    const hash = createHash("sha256").update(text).digest("hex");
    const data = parse(text, { merge: true });
    writeFileSync(join(root, "dist/parsed", `${hash}.json`), JSON.stringify(data));
  }
}

rmSync(join(root, "dist"), { recursive: true, force: true });
await Promise.all([
  bundleLayers(root),
  bundleViewer(),
  copyPlaywright(),
  parseSuites(),
  bundleTypes(root),
  ...Object.entries(PROGRAMS).map(bundleProgram),
]);
