import type { FrozenPlugin, Plugins } from "@dhelix-e2e/core";
import { findProjectFile, type RunRequest } from "@dhelix-e2e/core/run";
import { pluginsFor } from "@dhelix-e2e/library/runs/plan";
import { say } from "../output/print.ts";
import { type SelectionFlags, toRequest } from "./selection.ts";

/** The request that the flags make, with the project's file behind them. It says when there is one. */
export function toProjectRequest(
  flags: SelectionFlags,
  scope: "all" | "agent" = "all",
): RunRequest {
  const request = toRequest(flags);
  const file = request.ignoreProject ? undefined : findProjectFile(process.cwd());
  if (file === undefined) return request;
  say(`Using ${scope === "all" ? "the defaults" : "the agent"} in ${file}`);
  return { ...request, project: { file, scope } };
}

/** With those that `--plugin` and the project file name. Throws InputError. */
export function pluginsHere(named?: string[], stored?: readonly FrozenPlugin[]): Plugins {
  const file = findProjectFile(process.cwd());
  const project = file === undefined ? undefined : ({ file, scope: "agent" } as const);
  return pluginsFor({ plugins: named, project }, stored);
}
