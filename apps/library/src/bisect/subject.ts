import { cpSync, existsSync } from "node:fs";
import { join, relative } from "node:path";
import { isAgentFile } from "@dhelix-e2e/agents";
import { InputError } from "@dhelix-e2e/base";
import { DEFAULT_AGENT } from "@dhelix-e2e/core";
import { goesLive, type RunRequest, selectSuites, withFiles } from "@dhelix-e2e/core/run";
import { placeOfAgent } from "../runs/build.ts";
import { pluginsFor } from "../runs/plan.ts";
import { repositoryOf } from "./workbench.ts";

/** What is bisected: the agent's repository, and the same run of the agent in any checkout of it. */
export interface Subject {
  repository: string;
  /** A shell command, to be run at the top of each checkout. */
  build?: string;
  requestIn(checkout: string): RunRequest;
}

function requireFixedReplies(request: RunRequest): void {
  const suites = selectSuites(request, pluginsFor(request));
  const areDrills = suites.every(({ kind }) => kind === "drill");
  const mode = request.mode ?? (areDrills ? "scripted" : "live");
  if (mode !== "live" && !goesLive(request) && !request.record) return;
  throw new InputError(
    "bisect needs the same replies at every commit, so it neither asks a model nor records.",
    "Use --mode replay, --mode scripted or --drill. `dhelix-e2e freeze` turns a live session into a script.",
  );
}

/** Suites and cassettes are always read where the user has them. Only the agent moves. Throws InputError. */
export async function subjectOf(flags: RunRequest): Promise<Subject> {
  const { build, ...filled } = withFiles(flags);
  const request = { ...filled, planFile: undefined, project: undefined, out: undefined };
  requireFixedReplies(request);
  const { agents = [], harnesses = [] } = request;
  const [agent = DEFAULT_AGENT, ...others] = [...agents, ...harnesses];
  if (others.length > 0 || agent === "all") {
    throw new InputError("bisect follows one agent.", "Name it with --agent.");
  }
  const isFile = isAgentFile(agent);
  const path = placeOfAgent(agent, request);
  const repository = await repositoryOf(path);
  return {
    repository,
    build,
    requestIn(checkout) {
      const moved = join(checkout, relative(repository, path));
      if (!isFile) return { ...request, agentPath: moved };
      // Commits from before the agent file was written get today's.
      if (!existsSync(moved) && existsSync(path)) cpSync(path, moved);
      return { ...request, agents: [moved] };
    },
  };
}
