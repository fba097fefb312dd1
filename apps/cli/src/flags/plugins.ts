import type { FrozenPlugin } from "@dhelix-e2e/core/domain/suite";
import type { Plugins } from "@dhelix-e2e/core/plugins/plugins";
import { findProjectFile } from "@dhelix-e2e/core/run/options/project-file";
import { pluginsFor } from "@dhelix-e2e/library/runs/plugins";

/** With those that `--plugin` and the project file name. Throws InputError. */
export function pluginsHere(named?: string[], stored?: readonly FrozenPlugin[]): Plugins {
  const file = findProjectFile(process.cwd());
  const project = file === undefined ? undefined : ({ file, scope: "agent" } as const);
  return pluginsFor({ plugins: named, project }, stored);
}
