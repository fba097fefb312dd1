import type { FrozenPlugin, Plugins } from "@dhelix-e2e/core";
import { findProjectFile } from "@dhelix-e2e/core/run";
import { pluginsFor } from "@dhelix-e2e/library/runs/plugins";

/** With those that `--plugin` and the project file name. Throws InputError. */
export function pluginsHere(named?: string[], stored?: readonly FrozenPlugin[]): Plugins {
  const file = findProjectFile(process.cwd());
  const project = file === undefined ? undefined : ({ file, scope: "agent" } as const);
  return pluginsFor({ plugins: named, project }, stored);
}
