import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { pick } from "@dhelix-e2e/base";
import { findYamlFile } from "@dhelix-e2e/base/input";
import { isDefaultAgent } from "../../domain/agent.ts";
import type { RunOptionName } from "../../domain/run-options.ts";
import { readPlanFile, withDefaults, withPlanFile } from "./plan-file.ts";
import type { RunRequest } from "./request.ts";

/** What a command that brings its own suites and replies still takes from the project. */
const AGENT_OPTIONS: readonly RunOptionName[] = [
  "agents",
  "harnesses",
  "agentPath",
  "agentEnv",
  "sandbox",
  "network",
  "allowPorts",
  "image",
  "memory",
  "disk",
  "processes",
  "concurrency",
  "plugins",
];

/** From `folder` up to the top of its repository. Undefined when it is in none. */
function foldersInRepository(folder: string): string[] | undefined {
  if (existsSync(join(folder, ".git"))) return [folder];
  const above = dirname(folder) === folder ? undefined : foldersInRepository(dirname(folder));
  return above && [folder, ...above];
}

/** The nearest project file, relative to `cwd`. One outside the repository may be someone else's, and is never read. */
export function findProjectFile(cwd: string): string | undefined {
  for (const folder of foldersInRepository(cwd) ?? [cwd]) {
    const found = findYamlFile(folder, "dhelix-e2e");
    if (found) return relative(cwd, found);
  }
  return undefined;
}

const agentsOf = ({ agents = [], harnesses = [] }: RunRequest): string[] => [
  ...agents,
  ...harnesses,
];

/** A project's `agentPath` leads to the project's agent, and would be wrong for any other. */
function keepsAgent(request: RunRequest, project: RunRequest): boolean {
  const wanted = agentsOf(request);
  const own = agentsOf(project);
  const isOwn = (agent: string): boolean =>
    own.length === 0 || own.some(isDefaultAgent)
      ? isDefaultAgent(agent) || agent === "all"
      : own.includes(agent);
  return wanted.length === 0 || wanted.some(isOwn);
}

/** The request with the defaults of its project file, if it has one, filled in. */
function withProjectFile(request: RunRequest): RunRequest {
  if (request.project === undefined) return request;
  const { file, scope } = request.project;
  const project = readPlanFile(file);
  if (!keepsAgent(request, project)) {
    delete project.agentPath;
    delete project.agentEnv;
  }
  if (scope === "agent") return withDefaults(request, pick({ ...project }, AGENT_OPTIONS));
  // Drills bring their own replies.
  if (request.drills !== undefined) delete project.mode;
  // A command that is run in a subfolder uses the same recordings as one that is run at the top.
  const recordings = join(dirname(file), "recordings");
  if (dirname(file) !== "." && (request.record || project.record || existsSync(recordings))) {
    project.cassettes ??= recordings;
  }
  return withDefaults(request, project);
}

/** The request with its plan and its project's file filled in, so that it names neither any more. Throws InputError. */
export function withFiles(flags: RunRequest): RunRequest {
  return { ...withProjectFile(withPlanFile(flags)), planFile: undefined, project: undefined };
}
