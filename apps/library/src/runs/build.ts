/** Builds the agent under test, with the user's own command. */
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { isAgentFile } from "@dhelix-e2e/agents";
import { InputError } from "@dhelix-e2e/base";
import { DEFAULT_AGENT, isDefaultAgent } from "@dhelix-e2e/core";
import { type RunRequest, refsOf, withFiles } from "@dhelix-e2e/core/run";
import { lastLines, OutputTail, outsideHook, ProcessSet } from "@dhelix-e2e/sandbox";
import { isWithin, realPathOf, repositoryAround } from "@dhelix-e2e/sandbox/workspace";

/** Where the request says that this agent lies: its file, its executable or its checkout. It may not exist yet. */
export function placeOfAgent(agent: string, { agentPath }: RunRequest): string {
  const fromEnvironment = isDefaultAgent(agent) ? process.env.DHELIX_BIN : undefined;
  return realPathOf(resolve(isAgentFile(agent) ? agent : agentPath || fromEnvironment || "."));
}

const folderOf = (path: string): string =>
  existsSync(path) && statSync(path).isDirectory() ? path : folderOf(dirname(path));

/** The top of the repository that holds the request's first agent, or else that agent's own folder. */
export function sourceFolderOf(request: RunRequest): string {
  const [agent = DEFAULT_AGENT] = [...(request.agents ?? []), ...(request.harnesses ?? [])];
  const folder = folderOf(placeOfAgent(agent, request));
  const repository = repositoryAround(folder);
  // Some people keep their HOME in git.
  return repository === undefined || isWithin(repository, homedir()) ? folder : repository;
}

interface BuildOptions {
  /** Where the command runs. */
  folder: string;
  /** The user's own checkout, when `folder` is a copy of it. The command finds it in `DHELIX_E2E_CHECKOUT`. */
  checkout?: string;
  /** Aborting ends the build, which then rejects. */
  signal?: AbortSignal;
}

/**
 * Runs the user's shell command as they would: unconfined, with their variables. Resolves to the end of its output if
 * it failed. Its process group ends with it, or with this process.
 */
export async function buildAgent(
  command: string,
  { folder, checkout = folder, signal }: BuildOptions,
): Promise<string | undefined> {
  signal?.throwIfAborted();
  const child = new ProcessSet().spawn({
    command: ["/bin/sh", "-c", command],
    cwd: folder,
    env: outsideHook({ DHELIX_E2E_CHECKOUT: checkout }),
    watchdog: true,
  });
  const output = new OutputTail().follow(child.stdout, child.stderr);
  signal?.addEventListener("abort", child.kill);
  const { code, description } = await child.exited;
  signal?.removeEventListener("abort", child.kill);
  signal?.throwIfAborted();
  return code === 0 ? undefined : lastLines(output.text) || `It ${description}.`;
}

export interface BuildHooks {
  signal?: AbortSignal;
  /** Has versions built in a dry run too, since the checkout that would stand for them may never have been. */
  buildsVersions?: boolean;
  onBuild?(command: string, folder: string): void;
}

/** Runs the request's `build`, unless that has been done or this is a dry run. Throws InputError if it fails. */
export async function built(
  flags: RunRequest,
  { signal, onBuild }: BuildHooks,
): Promise<RunRequest> {
  const request = withFiles(flags);
  if (request.build === undefined || request.isBuilt || request.dryRun) return flags;
  // Versions are built in copies, and the checkout is left alone.
  if (refsOf(request).length > 0) return flags;
  const folder = sourceFolderOf(request);
  onBuild?.(request.build, folder);
  const output = await buildAgent(request.build, { folder, signal });
  if (output !== undefined) throw new InputError(`The build failed in ${folder}:`, output);
  return { ...flags, isBuilt: true };
}
