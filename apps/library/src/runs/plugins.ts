import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { FrozenPlugin } from "@dhelix-e2e/core/domain/suite";
import { freezePlugin, refreshed } from "@dhelix-e2e/core/plugins/freeze";
import type { Plugins } from "@dhelix-e2e/core/plugins/plugins";
import { withFiles } from "@dhelix-e2e/core/run/options/project-file";
import type { RunRequest } from "@dhelix-e2e/core/run/options/request";
import { builtInPlugins } from "@dhelix-e2e/daemon/plugins";

/** For a command that makes no run: the built-in plug-ins, those that it names, and those of a stored run. Throws InputError. */
export function pluginsFor(request: RunRequest, stored: readonly FrozenPlugin[] = []): Plugins {
  const named = (withFiles(request).plugins ?? []).map((path) => resolve(path));
  const isOnlyStored = (path: string): boolean =>
    !existsSync(path) && stored.some((one) => one.path === path);
  return builtInPlugins
    .with(named.filter((path) => !isOnlyStored(path)).map(freezePlugin))
    .with(stored.map(refreshed));
}
