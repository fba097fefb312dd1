import { findProjectFile, type RunRequest } from "@dhelix-e2e/core/run";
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
