import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, normalize, resolve } from "node:path";
import { InputError, sha256 } from "@dhelix-e2e/base";
import { expandHome, readDataFile } from "@dhelix-e2e/base/input";
import { type AgentInstall, type AgentSearch, fill } from "@dhelix-e2e/core";
import { isWithin } from "@dhelix-e2e/sandbox/workspace";
import { isHarness } from "../launch/harnesses.ts";
import { pathsNeededBy, SCRIPT } from "../launch/interpreters.ts";
import { checkTerminalFields, requireKnownPlaceholders } from "./mistakes.ts";
import { beyond, programsOf, projectPrograms, requireRunnable } from "./prepare.ts";
import { type AgentFile, agentFileSchema, protocolOf, takesPrompt } from "./schema.ts";
import { DEFAULT_INSTRUCTION_FILE } from "./traits.ts";

export const AGENT_FILE_ADAPTER = "agent-file";

/** The program or its script, if it lies beside the agent file and is named as though the command ran there. */
function relativeProgram(
  { command: [program = "", ...args] }: AgentFile,
  dir: string,
): string | undefined {
  const script = args.find((word) => !word.startsWith("-")) ?? "";
  const named = [
    ...(program.includes("/") ? [program] : []),
    ...(SCRIPT.test(script) ? [script] : []),
  ];
  return named.find((word) => !isAbsolute(word) && existsSync(resolve(dir, word)));
}

export const loadAgentFile = (selector: string, search: AgentSearch): AgentInstall =>
  agentOfFile(readDataFile(selector, agentFileSchema), selector, search);

/** The agent that `file` would describe, if it stood at the path `selector`. */
export function agentOfFile(
  file: AgentFile,
  selector: string,
  { cwd, env }: AgentSearch,
): AgentInstall {
  const dir = dirname(realpathSync(resolve(cwd, selector)));
  if (isWithin(dir, homedir())) {
    throw new InputError(
      `${selector} is in ${dir}, all of which the agent could then read.`,
      "Move it into a folder of its own.",
    );
  }
  requireKnownPlaceholders(file, selector);
  checkTerminalFields(file, selector, env.PATH);
  if (takesPrompt(file) && !protocolOf(file).parse) {
    throw new InputError(
      `With ${file.protocol}, prompts go to standard input.`,
      `Take "{prompt}" out of ${selector}.`,
    );
  }
  if (isHarness(file.id)) {
    throw new InputError(`The id in ${selector} is that of a built-in harness.`, "Choose another.");
  }
  if (!takesPrompt(file) && !protocolOf(file).hold) {
    throw new InputError(
      `The command in ${selector} never gets the prompt.`,
      'Add "{prompt}" to it as an argument.',
    );
  }
  if (file.laterCommand && !(takesPrompt(file) && takesPrompt({ command: file.laterCommand }))) {
    throw new InputError(
      `laterCommand in ${selector} is for an agent that starts a process for each turn.`,
      'Put "{prompt}" in both command and laterCommand, or take laterCommand out.',
    );
  }
  const misplaced = relativeProgram(file, dir);
  if (misplaced !== undefined) {
    throw new InputError(
      `The command in ${selector} runs in the workspace, where there is no ${misplaced}.`,
      `Write it as "{dir}/${normalize(misplaced)}".`,
    );
  }
  const command = file.command.map((word) => fill(word, { dir }));
  const words = [...command, ...(file.laterCommand ?? []).map((word) => fill(word, { dir }))];
  const paths = [
    ...words.filter((word) => isAbsolute(word) && existsSync(word)),
    ...programsOf(file, dir).flatMap((program) => pathsNeededBy(program, env.PATH)),
    ...file.readable.map((path) => resolve(dir, expandHome(path))),
  ];
  // Versions that are stored in runs and cassettes were hashed with the default filled in.
  const hashed = agentFileSchema.parse({ instructionFile: DEFAULT_INSTRUCTION_FILE, ...file });
  const install = {
    id: file.id,
    adapter: AGENT_FILE_ADAPTER,
    selector: ["--agent", selector],
    version: `file-${sha256(JSON.stringify(hashed)).slice(0, 8)}`,
    command,
    readable: [dir, ...beyond(dir, paths)],
    settings: { file, dir, programs: projectPrograms(programsOf(file, dir), env) },
  };
  if (file.prepare === undefined) requireRunnable(install, env.PATH);
  return install;
}
