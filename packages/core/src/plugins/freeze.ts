/** Makes a user's code part of a run, so that no session needs its files. None of it is run here. */
import { existsSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { InputError, messageOf, unique } from "@dhelix-e2e/base";
import { readTextFile } from "@dhelix-e2e/base/input";
import type { BuildOptions } from "esbuild";
import type { RunInputs } from "../domain/manifest.ts";
import { checksOf, type FrozenPlugin, type Suite } from "../domain/suite.ts";
import { findTsx } from "../toolchains/tsx.ts";

/** What plug-ins import. It is never bundled: whoever loads a plug-in supplies its own. */
export const KIT = "dhelix-e2e/plugin";

/** One script of a module and its imports, and the user's files among those. Throws InputError. */
function bundle(what: string, path: string, options: BuildOptions): FrozenPlugin {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
    throw new InputError(
      `The ${what} ${path} does not exist.`,
      "Paths in a suite, a plan or the project file are relative to that file.",
    );
  }
  const folder = dirname(path);
  const { loader } = findTsx([folder], `load the ${what} ${path}`);
  const esbuild: typeof import("esbuild") = createRequire(loader)("esbuild");
  try {
    const { outputFiles, metafile } = esbuild.buildSync({
      ...options,
      entryPoints: [path],
      absWorkingDir: folder,
      bundle: true,
      platform: "node",
      write: false,
      metafile: true,
      logLevel: "silent",
    });
    const inputs = Object.keys(metafile.inputs).filter((one) => !one.includes("node_modules/"));
    const imported = inputs.map((one) => resolve(folder, one)).filter((one) => existsSync(one));
    return { path, code: outputFiles[0]?.text ?? "", sources: unique([path, ...imported]) };
  } catch (error) {
    throw new InputError(`The ${what} ${path} cannot be read. ${messageOf(error)}`);
  }
}

/** Throws InputError. */
export function freezePlugin(given: string): FrozenPlugin {
  const path = existsSync(given) ? realpathSync(given) : resolve(given);
  const define = {
    "import.meta.url": JSON.stringify(pathToFileURL(path).href),
    "import.meta.dirname": JSON.stringify(dirname(path)),
  };
  return bundle("plug-in", path, { format: "cjs", external: [KIT], define });
}

/** A stored run's plug-in as it is today, or as it was if its file is gone. Throws InputError. */
export const refreshed = (stored: FrozenPlugin): FrozenPlugin =>
  existsSync(stored.path) ? freezePlugin(stored.path) : stored;

/** Those of the whole run, and those of each suite. */
export const pluginsIn = ({ plugins = [], suites }: RunInputs): FrozenPlugin[] => [
  ...plugins,
  ...Object.values(suites).flatMap((suite) => suite.plugins ?? []),
];

/** Adds the source of the suite's custom checks, which run in a sandbox, each file in its place. Throws InputError. */
export function withCustomChecks(suite: Suite, suitePath: string): Suite {
  const folder = dirname(resolve(suitePath));
  const modules = checksOf(suite)
    .filter(({ type }) => type === "custom")
    .map(({ module }) => resolve(folder, String(module)));
  if (modules.length === 0) return suite;
  const asTheyRun: BuildOptions = {
    format: "esm",
    packages: "external",
    preserveSymlinks: true,
    tsconfigRaw: {},
  };
  const paths = unique(modules).flatMap((path) => bundle("custom check", path, asTheyRun).sources);
  const files = Object.fromEntries(paths.map((path) => [path, readTextFile(path)]));
  const sources = [...suite.sources, ...Object.keys(files)];
  return { ...suite, sources, customChecks: { folder, files } };
}
