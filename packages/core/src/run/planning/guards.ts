import { accessSync, constants, existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { InputError } from "@dhelix-e2e/base";
import type { SandboxKind } from "@dhelix-e2e/sandbox";
import { isWithin, realPathOf, repositoryAround } from "@dhelix-e2e/sandbox/workspace";
import type { RunInputs, RunSettings, SessionPlan } from "../../domain/manifest.ts";
import { requireSandbox } from "../../toolchains/confinement.ts";

const nearestExisting = (path: string): string =>
  existsSync(path) ? path : nearestExisting(dirname(path));

function obstacleAt(path: string): string | undefined {
  if (!statSync(path).isDirectory()) return `${path} is a file`;
  try {
    accessSync(path, constants.W_OK | constants.X_OK);
    return undefined;
  } catch {
    return `${path} is not writable`;
  }
}

/** Refuses, without making it, a folder that could not take the results once they have been paid for. */
export function requireOutputFolder(flag: string, folder: string): void {
  const obstacle = obstacleAt(nearestExisting(folder));
  if (obstacle) {
    throw new InputError(
      `Nothing can be saved in ${folder}: ${obstacle}.`,
      `Give ${flag} another folder.`,
    );
  }
}

function dangerOf(folder: string, sandbox: SandboxKind): string | undefined {
  if (dirname(folder) === folder) return "it is the root of the file system";
  if (isWithin(folder, realPathOf(homedir()))) return "it is, or contains, your home folder";
  const repository = repositoryAround(folder);
  if (repository === folder) return "it is a git repository";
  if (repository !== undefined && sandbox !== "bubblewrap") {
    return `it lies inside the repository ${repository}, whose files an agent would see without bubblewrap`;
  }
  return undefined;
}

/** Refuses the sessions if any would run a model's or a cassette's commands unconfined. Throws InputError. */
export async function guardSessions(
  plans: readonly SessionPlan[],
  inputs: RunInputs,
  settings: RunSettings,
): Promise<void> {
  for (const plan of plans) {
    const suite = inputs.suites[plan.suite];
    const cassette = inputs.cassettes[plan.cassette ?? ""];
    const upstream = inputs.upstreams[plan.model];
    if (suite) await requireSandbox(suite, settings, { plan, cassette, upstream });
  }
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
