/**
 * A daemon imports much of its code on first use, and may outlive a rebuild or an upgrade, which deletes those files.
 * So it runs from a copy.
 */

import {
  cpSync,
  mkdirSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { orNothing, sha256, shipped } from "@dhelix-e2e/base";
import { makeOnce, namesIn } from "../machine/folders.ts";
import type { DaemonFiles } from "../machine/site.ts";

const copiesOf = (files: DaemonFiles): string => join(realpathSync(files.dir), "code");

function layOut(folder: string): void {
  for (const name of ["bin", "node_modules"]) mkdirSync(join(folder, name), { recursive: true });
  for (const name of ["dist", "package.json"]) {
    cpSync(shipped(name), join(folder, name), { recursive: true });
  }
  // The sandbox is told to hide these, and must hide the originals.
  for (const name of ["suites", "recordings"]) symlinkSync(shipped(name), join(folder, name));
  const tsx = orNothing(() => createRequire(shipped("package.json")).resolve("tsx/package.json"));
  if (tsx) symlinkSync(dirname(tsx), join(folder, "node_modules", "tsx"));
  // A schedule runs the command that is installed when it fires.
  const command = JSON.stringify(pathToFileURL(shipped("bin", "dhelix-e2e.mjs")).href);
  writeFileSync(join(folder, "bin", "dhelix-e2e.mjs"), `await import(${command});\n`);
}

/** The URL of the copy's entry point. Undefined when this code is the copy. */
export function copyOwnCode(files: DaemonFiles): string | undefined {
  files.create();
  if (dirname(shipped()) === copiesOf(files)) return undefined;
  const stamp = [shipped("dist"), shipped("dist", "cli.js")]
    .map((path) => `${path} ${statSync(path).ctimeMs}`)
    .join();
  const copy = join(copiesOf(files), sha256(stamp).slice(0, 12));
  makeOnce(copy, layOut);
  return pathToFileURL(join(copy, "dist", "cli.js")).href;
}

/** For the holder of the daemon's lock. */
export function removeOtherCopies(files: DaemonFiles): void {
  const copies = copiesOf(files);
  for (const name of namesIn(copies)) {
    if (!name.startsWith(basename(shipped()))) {
      rmSync(join(copies, name), { recursive: true, force: true });
    }
  }
}
