import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { InputError } from "@dhelix-e2e/base/errors";
import type { SandboxKind } from "../../sandbox/sandbox.ts";
import { isWithin } from "../../workspace/paths.ts";

/** Resolves links in the part of a path that exists. */
function realPathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPathOf(dirname(path)), basename(path));
}

function repositoryAround(path: string): string | undefined {
  if (existsSync(join(path, ".git"))) return path;
  return dirname(path) === path ? undefined : repositoryAround(dirname(path));
}

function dangerOf(folder: string, sandbox: SandboxKind): string | undefined {
  if (dirname(folder) === folder) return "it is the root of the file system";
  if (isWithin(folder, realPathOf(homedir()))) return "it is, or contains, your home folder";
  const repository = repositoryAround(folder);
  if (repository === folder) return "it is a git repository";
  if (repository !== undefined && sandbox === "none") {
    return `it lies inside the repository ${repository}, whose files an agent without a sandbox would see`;
  }
  return undefined;
}

/**
 * Refuses to make workspaces and HOMEs in a folder where an agent could do harm.
 * Returns a warning when the user has switched the refusal off.
 */
export function guardWorkFolder(
  folder: string,
  sandbox: SandboxKind,
  env: NodeJS.ProcessEnv,
): string | undefined {
  const danger = dangerOf(realPathOf(folder), sandbox);
  if (danger === undefined) return undefined;
  if (env.DHELIX_E2E_ALLOW_UNSAFE === "1") {
    return `DHELIX_E2E_ALLOW_UNSAFE=1: making workspaces in ${folder}, although ${danger}.`;
  }
  const fix =
    "Set E2E_WORKDIR to a folder of its own, outside any repository. DHELIX_E2E_ALLOW_UNSAFE=1 overrides this.";
  throw new InputError(`Workspaces cannot be made in ${folder}: ${danger}.`, fix);
}
