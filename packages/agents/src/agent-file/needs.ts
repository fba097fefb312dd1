/** What the agent of an agent file needs on this machine in order to start. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute } from "node:path";
import { asString, InputError } from "@dhelix-e2e/base";
import { type AgentInstall, fill } from "@dhelix-e2e/core";
import { findProgram, toolchainEnvironment } from "@dhelix-e2e/sandbox";
import { isWithin } from "@dhelix-e2e/sandbox/workspace";
import type { AgentFile } from "./schema.ts";

export function programsOf({ command, laterCommand = command }: AgentFile, dir: string): string[] {
  return [command, laterCommand].map(([program = ""]) => fill(program, { dir }));
}

/** Those of `paths` that need a mount of their own. HOME never gets one. */
export function beyond(dir: string, paths: readonly string[]): string[] {
  return [...new Set(paths)].filter((path) => !isWithin(dir, path) && !isWithin(path, homedir()));
}

export function requireRunnable(
  { id, command, readable, settings }: AgentInstall,
  path: string | undefined,
): void {
  const [program = ""] = command;
  const ownFiles = command.filter(
    (word) => isAbsolute(word) && isWithin(asString(settings?.dir), word) && !word.includes("{"),
  );
  const missing = findProgram(program, path)
    ? [...ownFiles, ...readable].find((file) => !existsSync(file))
    : program;
  if (missing !== undefined) {
    throw new InputError(
      `The ${id} agent needs ${missing}, which was not found.`,
      "Install it, or correct the agent file.",
    );
  }
}

/**
 * The paths, by name, of programs that the user's PATH finds and a session's would not. Sessions do without a project's
 * `node_modules/.bin`, where an agent lies that is installed as a dependency.
 */
export function projectPrograms(
  names: readonly string[],
  env: NodeJS.ProcessEnv,
): Record<string, string> {
  const sessionPath = toolchainEnvironment(env).PATH;
  const paths: Record<string, string> = {};
  for (const name of names) {
    const found = findProgram(name, env.PATH);
    if (found && found !== findProgram(name, sessionPath)) paths[name] = found;
  }
  return paths;
}
