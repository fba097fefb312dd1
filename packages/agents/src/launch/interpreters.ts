/** What must be in the sandbox for a program to start: where its links lead, and what its first line names. */

import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { orNothing } from "@dhelix-e2e/base";
import { readPart } from "@dhelix-e2e/base/input";
import { findProgram, installationOf } from "@dhelix-e2e/sandbox";
import { isWithin } from "@dhelix-e2e/sandbox/workspace";
import { linkedModules, packageRootOf } from "./checkout.ts";

export const SCRIPT = /\.([cm]?[jt]s|py|rb|sh|jar)$/;

const MAX_SHEBANG_BYTES = 512;
/** Every sandbox has these. */
const SYSTEM = /^\/(?:usr|bin|sbin|lib\d*|etc|nix\/store)(?:\/|$)/;

function interpretersOf(script: string, path: string | undefined): string[] {
  // A program may be executable and not readable.
  const head = orNothing(() => readPart(script, 0, MAX_SHEBANG_BYTES).toString());
  const [, line = ""] = /^#!(.*)/.exec(head ?? "") ?? [];
  const [program = "", ...args] = line.trim().split(/\s+/);
  const named = basename(program) === "env" ? args.find((word) => !/^-|=/.test(word)) : program;
  const found = named ? findProgram(named, path) : undefined;
  return found === undefined ? [] : [found];
}

/** The installation that a program needs around it. One that lies among the user's own files gets only itself. */
function surroundingsOf(program: string, isLink: boolean): string {
  const modules = /^.*?\/node_modules(?=\/)/.exec(program)?.[0];
  if (modules) return modules;
  const folder = dirname(program);
  if (existsSync(join(folder, "..", "pyvenv.cfg"))) return dirname(folder);
  if (basename(folder) === "bin" && installationOf(folder) !== folder) return dirname(folder);
  const root = isLink ? undefined : packageRootOf(folder);
  // A link that was mounted alone would become a copy of its target, cut off from the files beside that.
  return root ?? (basename(folder) === "bin" ? folder : program);
}

/** The host paths that `program` needs in order to start. `path` is the PATH on which it is looked up. */
export function pathsNeededBy(program: string, path: string | undefined): string[] {
  const found = findProgram(program, path);
  const files = new Set(found === undefined ? [] : [found]);
  const needed = new Set<string>();
  for (const file of files) {
    const isLink = lstatSync(file).isSymbolicLink();
    if (!SYSTEM.test(file)) needed.add(surroundingsOf(file, isLink));
    const next = isLink ? [linkTarget(file)] : interpretersOf(file, path);
    for (const one of next) files.add(one);
  }
  return [...needed].filter((one) => !isWithin(one, homedir()));
}

/** The folders from which a script may load code: its package or installation, or else its own folder. */
export function pathsNeededByScript(script: string): string[] {
  const real = realpathSync(script);
  const around = surroundingsOf(real, false);
  const root = around === real ? dirname(real) : around;
  return [root, ...linkedModules(root)];
}

function linkTarget(link: string): string {
  const text = readlinkSync(link);
  const target = resolve(dirname(link), text);
  return existsSync(target) ? target : resolve(realpathSync(dirname(link)), text);
}
