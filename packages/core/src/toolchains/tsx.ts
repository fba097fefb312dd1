import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { InputError, orNothing, shipped } from "@dhelix-e2e/base";

export interface Tsx {
  /** A URL for `node --import`. */
  loader: string;
  /** The outermost `node_modules` that holds it, with its esbuild: what a sandbox must be able to read. */
  modules: string;
}

/**
 * tsx needs a native esbuild, so it cannot be bundled. This takes the first one that is installed for a folder in
 * `near`, else our own. `purpose` completes "tsx is needed to ...". Throws InputError.
 */
export function findTsx(near: readonly string[], purpose: string): Tsx {
  for (const folder of [...near, shipped()]) {
    const loader = orNothing(() => createRequire(join(folder, "package.json")).resolve("tsx"));
    if (loader === undefined) continue;
    const modules = /^.*?\/node_modules(?=\/)/.exec(loader)?.[0] ?? folder;
    return { loader: pathToFileURL(loader).href, modules };
  }
  throw new InputError(
    `tsx is needed to ${purpose}, and is not installed.`,
    `Run \`npm install --save-dev tsx\` in ${near[0] ?? "your project"}.`,
  );
}
