/** Readies the agent of an agent file: finds what it needs on this machine, builds it, and asks its version. */

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, resolve } from "node:path";
import { asString, InputError, shellLine } from "@dhelix-e2e/base";
import { type AgentInstall, fill } from "@dhelix-e2e/core";
import {
  findProgram,
  lastLines,
  STEADY_ENVIRONMENT,
  toolchainEnvironment,
} from "@dhelix-e2e/sandbox";
import { isWithin, withTempFolder } from "@dhelix-e2e/sandbox/workspace";
import { errorLines } from "../drivers/failures.ts";
import { hashOfBuild, hashOfCommand, isBuilt } from "../launch/checkout.ts";
import { pathsNeededBy } from "../launch/interpreters.ts";
import { type AgentFile, agentFileSchema } from "./schema.ts";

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

const VERSION_TIMEOUT_MS = 120_000;
/** Takes "0.86.2" from "aider 0.86.2", and "1.2.0-rc.1" from "v1.2.0-rc.1 (build 7)". */
const VERSION_NUMBER = /\d+(?:\.\d+)+(?:[-+.]?\w+)*/;

/**
 * Runs an agent file's `version` command, with none of the user's variables or settings. Gives the first version number
 * that it prints, or else its first line, which may be a commit.
 */
async function askVersion(id: string, command: string[], dir: string): Promise<string> {
  const [program = "", ...args] = command;
  const path = projectPrograms([program], process.env)[program] ?? program;
  const { execa } = await import("execa");
  const { failed, shortMessage, stdout, stderr } = await withTempFolder("version", (home) =>
    execa(path, args, {
      cwd: dir,
      env: { ...STEADY_ENVIRONMENT, ...toolchainEnvironment(process.env), HOME: home },
      extendEnv: false,
      stdin: "ignore",
      reject: false,
      timeout: VERSION_TIMEOUT_MS,
    }),
  );
  const said = stdout?.trim() || stderr?.trim() || "";
  if (failed || said === "") {
    throw new InputError(
      `The version command of ${id} ${failed ? `failed. ${shortMessage}` : "printed nothing."}`,
      errorLines(stderr ?? "") || `Try ${shellLine(command)} in ${dir}.`,
    );
  }
  const [firstLine = ""] = said.split("\n");
  return (VERSION_NUMBER.exec(said)?.[0] ?? firstLine).slice(0, 80);
}

const PREPARE_TIMEOUT_MS = 10 * 60_000;

/** An agent file is the user's own code, so its set-up runs as they would run it: in its folder, unconfined. */
async function runPrepare(
  install: AgentInstall,
  prepare: string | string[],
  dir: string,
): Promise<void> {
  const [program = "", ...args] = Array.isArray(prepare)
    ? prepare.map((word) => fill(word, { dir }))
    : ["/bin/sh", "-c", prepare.replaceAll("{dir}", () => shellLine([dir]))];
  const { execa } = await import("execa");
  const result = await execa(program, args, {
    cwd: dir,
    stdin: "ignore",
    all: true,
    reject: false,
    timeout: PREPARE_TIMEOUT_MS,
  });
  if (result.failed) {
    throw new InputError(
      `The prepare command of ${install.id} failed. ${result.shortMessage}`,
      lastLines(result.all ?? "") || `Try it in ${dir}.`,
    );
  }
  requireRunnable(install, process.env.PATH);
}

/** The file or folder that a build wrote and the command runs, if there is one. */
async function buildOf({ command }: AgentInstall, dir: string): Promise<string | undefined> {
  // All of a folder that git ignores was put there, and has no source beside it.
  if (await isBuilt(dir)) return undefined;
  for (const path of command.filter((word) => word.startsWith(dir)).map((word) => resolve(word))) {
    if (await isBuilt(path)) return (await isBuilt(dirname(path))) ? dirname(path) : path;
  }
  return undefined;
}

/** Resolves to the agent's real version, if its file says how to get that. */
export async function prepareAgentFile(install: AgentInstall): Promise<string | undefined> {
  const file = agentFileSchema.parse(install.settings?.file);
  const dir = asString(install.settings?.dir);
  if (file.prepare !== undefined) {
    await runPrepare(install, file.prepare, dir);
    // It may have made the program, and with it the links to an interpreter.
    const needed = programsOf(file, dir).flatMap((one) => pathsNeededBy(one, process.env.PATH));
    install.readable = [dir, ...beyond(dir, [...install.readable, ...needed])];
  }
  install.build = hashOfCommand(install);
  const command = file.version?.map((word) => fill(word, { dir }));
  if (!command) return undefined;
  const version = await askVersion(install.id, command, dir);
  const output = file.prepare === undefined ? await buildOf(install, dir) : undefined;
  // Nothing has rebuilt it, so a version that the build itself did not give may be that of newer sources.
  return output === undefined || command.some((word) => isWithin(output, resolve(dir, word)))
    ? version
    : `build-${hashOfBuild(output)}`;
}
