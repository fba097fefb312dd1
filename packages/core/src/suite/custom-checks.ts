import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError } from "@dhelix-e2e/base/errors";
import { readTextFile } from "@dhelix-e2e/base/input/text-file";
import type { Suite } from "../domain/suite.ts";
import { findTsx } from "../toolchains/tsx.ts";

const MAX_FILES = 200;
/**
 * Takes `from "./a.js"` and `import("../b")`; leaves `from "zod"`. The parser would be slow to load while planning, and
 * a match in a comment only stores one file more.
 */
const RELATIVE_IMPORT = /(?:\bfrom|\bimport|\brequire)\s*\(?\s*["'`](\.\.?\/[^"'`]+)["'`]/g;

const isFile = (path: string): boolean =>
  statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

/** TypeScript lets an import leave out the extension, or say `.js` for `.ts`. */
function fileFor(wanted: string): string | undefined {
  const endings = ["", ".ts", ".js", "/index.ts", "/index.js"].map((ending) => wanted + ending);
  return [wanted.replace(/\.([cm]?)js$/, ".$1ts"), ...endings].find(isFile);
}

/** Adds the source of the suite's custom checks, and of what they import by relative path. Throws InputError. */
export function withCustomChecks(suite: Suite, suitePath: string): Suite {
  const folder = dirname(resolve(suitePath));
  const specs = [...suite.turns.flatMap((turn) => turn.checks), ...suite.checks].filter(
    ({ type }) => type === "custom",
  );
  if (specs.length === 0) return suite;
  const paths = new Set(specs.map(({ module }) => resolve(folder, String(module))));
  const files: Record<string, string> = {};
  for (const path of paths) {
    if (paths.size > MAX_FILES) {
      throw new InputError(
        `The custom checks of ${suitePath} import over ${MAX_FILES} files.`,
        "Import less.",
      );
    }
    if (!isFile(path)) {
      throw new InputError(
        `${suitePath}: the custom check ${path} does not exist.`,
        "Paths in a suite are relative to the suite file.",
      );
    }
    files[path] = readTextFile(path);
    for (const [, specifier = ""] of files[path].matchAll(RELATIVE_IMPORT)) {
      const imported = fileFor(resolve(dirname(path), specifier));
      if (imported) paths.add(imported);
    }
  }
  findTsx([folder], `run the custom checks of ${suitePath}`);
  return { ...suite, sources: [...suite.sources, ...paths], customChecks: { folder, files } };
}
