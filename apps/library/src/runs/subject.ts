import { cpSync, existsSync } from "node:fs";
import { join, relative } from "node:path";
import { isAgentFile } from "@dhelix-e2e/agents";
import { InputError } from "@dhelix-e2e/base";
import { DEFAULT_AGENT } from "@dhelix-e2e/core";
import { ONE_VERSION, type RunRequest, withFiles } from "@dhelix-e2e/core/run";
import { placeOfAgent } from "./build.ts";
import { repositoryOf } from "./workbench.ts";

/** The agent's repository, and the same run of the agent in any checkout of it. */
export interface Subject {
  repository: string;
  /** A shell command, to be run at the top of each checkout. */
  build?: string;
  agentFile?: string;
  requestIn(checkout: string): RunRequest;
}

/** Suites and cassettes are always read where the user has them. Only the agent moves. Throws InputError. */
export async function subjectOf(flags: RunRequest): Promise<Subject> {
  const { build, ...filled } = withFiles(flags);
  const request = {
    ...filled,
    planFile: undefined,
    project: undefined,
    out: undefined,
    ...ONE_VERSION,
  };
  const { agents = [], harnesses = [] } = request;
  const [agent = DEFAULT_AGENT, ...others] = [...agents, ...harnesses];
  if (others.length > 0 || agent === "all") {
    throw new InputError("Versions can be compared for one agent only.", "Name it with --agent.");
  }
  const isFile = isAgentFile(agent);
  const path = placeOfAgent(agent, request);
  const repository = await repositoryOf(path);
  return {
    repository,
    build,
    agentFile: isFile ? path : undefined,
    requestIn(checkout) {
      const moved = join(checkout, relative(repository, path));
      if (!isFile) return { ...request, agentPath: moved };
      // Commits from before the agent file was written get today's.
      if (!existsSync(moved) && existsSync(path)) cpSync(path, moved);
      return { ...request, agents: [moved] };
    },
  };
}
