// Generates the package's declarations: tsc writes them for each file, and Rolldown keeps what the entry points export.
import { execFile } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build } from "rolldown";
import { dts } from "rolldown-plugin-dts";

const DRAFTS = "dist/.declarations";

/** The package's exports, each with its module in apps/library/src. */
const ENTRIES = { index: "index", nock: "nock", plugin: "plugin", test: "test/index" };

/** A project need not have asked for the types of `await using`. */
const DISPOSABLE = '/// <reference lib="esnext.disposable" />\n';

/** Gives `expect` the matchers' types. In a declaration file, a runner that is not installed is no error. */
const MATCHER_TYPES = `
declare module "vitest" {
  interface Matchers<T = any> extends AgentMatchers<T> {}
}
declare module "expect" {
  interface Matchers<R extends void | Promise<void>, T = unknown> extends AgentMatchers<R> {}
}
declare global {
  namespace jest {
    interface Matchers<R, T = {}> extends AgentMatchers<R> {}
  }
}
`;

function ownPackages(root, drafts, withZod) {
  return {
    name: "own-packages",
    resolveId: {
      order: "pre",
      handler(id, importer) {
        if (id.startsWith("@dhelix-e2e/")) {
          const source = relative(root, fileURLToPath(import.meta.resolve(id)));
          return join(drafts, source.replace(/\.ts$/, ".d.ts"));
        }
        // Plug-ins get zod from us, and it is not installed beside us.
        if ((withZod && id === "zod") || importer?.includes("node_modules/zod/")) return null;
        if (id.startsWith(".")) return join(importer, "..", id.replace(/\.ts$/, ".d.ts"));
        return importer ? { id, external: true } : null;
      },
    },
  };
}

export async function bundleTypes(root) {
  const drafts = join(root, DRAFTS);
  await promisify(execFile)(
    join(root, "node_modules/.bin/tsc"),
    ["-p", "apps/library", "--outDir", drafts],
    {
      cwd: root,
    },
  );
  for (const [name, module] of Object.entries(ENTRIES)) {
    await build({
      cwd: root,
      input: { [`${name}.d`]: join(drafts, "apps/library/src", `${module}.d.ts`) },
      plugins: [
        ownPackages(root, drafts, name === "plugin"),
        dts({ dtsInput: true, tsconfig: false }),
      ],
      treeshake: { moduleSideEffects: false },
      checks: { pluginTimings: false },
      // Bundling drops the comments that excuse some of zod's own declarations.
      output: { dir: "dist", postBanner: name === "plugin" ? "// @ts-nocheck" : undefined },
    });
  }
  const ofTest = DISPOSABLE + readFileSync(join(root, "dist/test.d.ts"), "utf8") + MATCHER_TYPES;
  for (const file of ["dist/test.d.ts", "dist/test.d.cts"]) writeFileSync(join(root, file), ofTest);
  rmSync(drafts, { recursive: true });
}
