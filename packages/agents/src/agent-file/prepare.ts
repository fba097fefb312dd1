import { InputError } from "@dhelix-e2e/base/errors";
import { asString } from "@dhelix-e2e/base/json";
import { shellLine } from "@dhelix-e2e/base/shell/shell-line";
import type { AgentInstall } from "@dhelix-e2e/core/domain/agent";
import { lastLines } from "@dhelix-e2e/core/sandbox/command";
import { pathsNeededBy } from "../adapters/interpreters.ts";
import { beyond, programsOf, requireRunnable } from "./needs.ts";
import { fill } from "./placeholders.ts";
import { agentFileSchema } from "./schema.ts";
import { askVersion } from "./version.ts";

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
  const command = file.version?.map((word) => fill(word, { dir }));
  return command && askVersion(install.id, command, dir);
}
