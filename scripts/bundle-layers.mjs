// Bundles the command line and the library, which share their code, into a few layers.
// With a chunk for each lazy import, `run` would open a hundred files.

import { join } from "node:path";
import { build } from "rolldown";
import { directImports } from "./direct-imports.mjs";
import { dropDescriptions } from "./drop-descriptions.mjs";

const MAIN = "apps/cli/src/main.ts";

/** Each layer is one file, with all that its module imports and the layers above it do not. */
const LAYERS = {
  start: MAIN,
  status: "apps/cli/src/actions/status.ts",
  daemon: "apps/cli/src/actions/daemon.ts",
  tail: "apps/cli/src/actions/tail.ts",
  reports: "apps/cli/src/actions/report.ts",
  sandbox: "apps/cli/src/actions/head-start.ts",
  run: "apps/cli/src/actions/run.ts",
};

/** What `dhelix-e2e/test` needs of each layer is a file of its own, so that a test loads nothing of the engine for it. */
const MODEL = "apps/library/src/test/index.ts";

/** Names and lines stay, so that a stack trace can be read. */
const COMMENTS = { legal: true, annotation: false, jsdoc: false };

/** Importing one of Node's modules loads all that it exports lazily (for node:http, a whole fetch client). */
const requireBuiltins = {
  name: "require-builtins",
  resolveId(id, _importer, { kind }) {
    // Rolldown's own runtime imports node:module, and must not depend on a layer.
    const isWanted = id.startsWith("node:") && id !== "node:module" && kind === "import-statement";
    return isWanted ? { id: `\0${id}`, moduleSideEffects: false } : null;
  },
  load: (id) =>
    id.startsWith("\0node:")
      ? `module.exports = process.getBuiltinModule("${id.slice(1)}");`
      : null,
};

/** Libraries that most commands never call, with the functions that we use. Each is loaded on its first call. */
const LAZY_LIBRARIES = {
  unbash: ["parse", "forEachChild"],
  "smol-toml": ["parse"],
  diff: ["diffArrays", "structuredPatch"],
};
const LAZY = "\0lazy:";

const lazyLibraries = {
  name: "lazy-libraries",
  resolveId: (id) => (Object.hasOwn(LAZY_LIBRARIES, id) ? LAZY + id : null),
  load(id) {
    if (!id.startsWith(LAZY)) return null;
    const library = id.slice(LAZY.length);
    const functions = LAZY_LIBRARIES[library].map(
      (name) => `export const ${name} = (...args) => library().${name}(...args);`,
    );
    return `import { createRequire } from "node:module";
      let loaded;
      const library = () => (loaded ??= createRequire(import.meta.url)("./${library}.cjs"));
      ${functions.join("\n")}`;
  },
};

function bundleLibrary(root, library) {
  return build({
    cwd: root,
    input: library,
    platform: "node",
    output: {
      file: `dist/chunks/${library}.cjs`,
      format: "cjs",
      exports: "named",
      comments: COMMENTS,
    },
  });
}

/** Commander loads child_process for subcommands that are programs of their own, and we have none. */
const lazyCommanderSpawn = {
  name: "lazy-commander-spawn",
  resolveId: (id, importer) =>
    id === "node:child_process" && importer?.includes("/commander/") ? "\0spawn" : null,
  load: (id) =>
    id === "\0spawn"
      ? `exports.spawn = (...args) => process.getBuiltinModule("node:child_process").spawn(...args);`
      : null,
};

function layerFinder(root) {
  const layers = new Map();
  const ofModel = new Map();
  function assign(layerOf, id, layer, graph) {
    if (layerOf.has(id)) return;
    layerOf.set(id, layer);
    for (const imported of graph.getModuleInfo(id)?.importedIds ?? []) {
      assign(layerOf, imported, layer, graph);
    }
  }
  return (id, graph) => {
    for (const [layer, path] of Object.entries(LAYERS))
      assign(layers, join(root, path), layer, graph);
    assign(ofModel, join(root, MODEL), "-model", graph);
    // The entry point waits for the command, so nothing that the command loads may import it.
    if (id === join(root, MAIN) || !layers.has(id)) return null;
    return layers.get(id) + (ofModel.get(id) ?? "");
  };
}

export async function bundleLayers(root) {
  for (const library of Object.keys(LAZY_LIBRARIES)) await bundleLibrary(root, library);
  return build({
    cwd: root,
    input: {
      cli: MAIN,
      index: "apps/library/src/index.ts",
      test: "apps/library/src/test/index.ts",
      "session-host": "apps/library/src/test/host.ts",
    },
    platform: "node",
    transform: { target: "node20.19" },
    plugins: [
      directImports(),
      dropDescriptions,
      requireBuiltins,
      lazyLibraries,
      lazyCommanderSpawn,
    ],
    // Its build for Node is CommonJS, which is bundled whole, and reads the environment for each token.
    resolve: { alias: { yaml: join(root, "node_modules/yaml/browser/index.js") } },
    preserveEntrySignatures: "allow-extension",
    checks: { ineffectiveDynamicImport: false, pluginTimings: false },
    output: {
      dir: "dist",
      chunkFileNames: "chunks/[name]-[hash].js",
      hashCharacters: "hex",
      comments: COMMENTS,
      codeSplitting: {
        includeDependenciesRecursively: false,
        groups: [{ debugName: "layers", name: layerFinder(root) }],
      },
    },
  });
}
