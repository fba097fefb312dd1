import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type FrozenPlugin, freezePlugin, type Plugins, refreshed } from "@dhelix-e2e/core";
import { type RunRequest, withFiles } from "@dhelix-e2e/core/run";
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
