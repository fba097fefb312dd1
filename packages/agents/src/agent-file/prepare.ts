/** Runs the commands with which an agent file builds its agent and asks its version. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { asString, InputError, shellLine } from "@dhelix-e2e/base";
import { type AgentInstall, fill } from "@dhelix-e2e/core";
import { lastLines, STEADY_ENVIRONMENT, toolchainEnvironment } from "@dhelix-e2e/sandbox";
import { isWithin } from "@dhelix-e2e/sandbox/workspace";
import { errorLines } from "../drivers/crash.ts";
import { hashOfBuild, hashOfCommand, isBuilt } from "../launch/build.ts";
import { pathsNeededBy } from "../launch/interpreters.ts";
import { beyond, programsOf, projectPrograms, requireRunnable } from "./needs.ts";
import { agentFileSchema } from "./schema.ts";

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
  const home = mkdtempSync(join(tmpdir(), "dhelix-e2e-version-"));
  try {
    const { execa } = await import("execa");
    const { failed, shortMessage, stdout, stderr } = await execa(path, args, {
      cwd: dir,
      env: { ...STEADY_ENVIRONMENT, ...toolchainEnvironment(process.env), HOME: home },
      extendEnv: false,
      stdin: "ignore",
      reject: false,
      timeout: VERSION_TIMEOUT_MS,
    });
    const said = stdout?.trim() || stderr?.trim() || "";
    if (failed || said === "") {
      throw new InputError(
        `The version command of ${id} ${failed ? `failed. ${shortMessage}` : "printed nothing."}`,
        errorLines(stderr ?? "") || `Try ${shellLine(command)} in ${dir}.`,
      );
    }
    const [firstLine = ""] = said.split("\n");
    return (VERSION_NUMBER.exec(said)?.[0] ?? firstLine).slice(0, 80);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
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
