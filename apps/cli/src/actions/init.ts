import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  ADAPTERS,
  agentFileSchema,
  type Launch,
  starterAgentFile,
  takesPrompt,
} from "@dhelix-e2e/agents";
import { examineAgent, findLaunch, firstGuess } from "@dhelix-e2e/audit";
import { InputError, shellLine, writeAtomically } from "@dhelix-e2e/base";
import { idFromName, readDataFile, readTextFile } from "@dhelix-e2e/base/input";
import { starterFiles } from "@dhelix-e2e/core/suite";
import { say, writingTo } from "../output/print.ts";
import { interruptibly } from "../process/interrupt.ts";
import { printTrial } from "./doctor.ts";

const commandLine = (...words: string[]): string => `  ${shellLine(["dhelix-e2e", ...words])}`;

const adviceForAgent = (file: string): string[] => [
  "Set its command, and try it:",
  commandLine("doctor", "--agent", file),
  commandLine("run", "--agent", file, "--probe", "tool-use", "--mode", "scripted"),
];

const adviceForSuite = (file: string): string[] => [
  "Try it:",
  commandLine("lint", file),
  commandLine("run", "--suite", file, "--agent", "reference", "--mode", "scripted"),
];

/** A built-in agent knows the settings that a bare command lacks. */
function adviceForBuiltIn([program = ""]: readonly string[]): string | undefined {
  const id = basename(program);
  if (!ADAPTERS.some((adapter) => adapter.id === id)) return undefined;
  const where = program === id ? [] : ["--agent-path", program];
  const audit = commandLine("audit", "--agent", id, ...where);
  return `${id} is a built-in agent, which needs no file:\n${audit}`;
}

function sayRound(round: number, rounds: number): void {
  say(
    `Trying how it takes a prompt, round ${round} of ${rounds}. A wrong way can take half a minute.`,
  );
}

/** Whether the file starts its agent as `init` guessed, so that nothing of the user's is lost by trying again. */
function holdsGuess(path: string, guess: Launch): boolean {
  const { command, laterCommand } = readDataFile(path, agentFileSchema);
  return laterCommand === undefined && isDeepStrictEqual(command, guess.command);
}

/** Changes the lines that were written for `guess`, and leaves those that the user has added or changed. */
function writeLaunch(id: string, path: string, guess: Launch, launch: Launch): void {
  const before = starterAgentFile(id, guess).split("\n");
  const after = starterAgentFile(id, launch).split("\n");
  const lines = readTextFile(path).split(/\r?\n/);
  writeAtomically(path, lines.map((line) => after[before.indexOf(line)] ?? line).join("\n"));
}

/** Makes the file at `path` start `command`, and shows what `doctor` would. */
async function connect(id: string, path: string, command: string[], isNew: boolean): Promise<void> {
  await interruptibly(async (signal) => {
    const guess = firstGuess(command, dirname(path));
    const builtIn = adviceForBuiltIn(command);
    if (builtIn) say(`${builtIn}\n`);
    const hooks = { signal, onRound: sayRound };
    const launch = await findLaunch(path, guess, takesPrompt({ command }), hooks).catch((error) => {
      // The file would stand in the way of another command.
      if (isNew) rmSync(path);
      if (readdirSync(dirname(path)).length === 0) rmdirSync(dirname(path));
      throw error;
    });
    if (launch) writeLaunch(id, path, guess, launch);
    say(`Wrote ${path}`);
    say("Trying the file.");
    printTrial("agent", (await examineAgent({ agent: path }, signal)).findings);
    if (!launch) {
      const again = commandLine("init", "--agent", dirname(path), "--", ...command);
      say(
        `\nNo way led to the gateway, so the file's command is a guess. Mend the file as the table says, and try the ways again:\n${again}`,
      );
      if (builtIn) say(`\n${builtIn}`);
    } else if (process.exitCode) {
      say(`\nMend the file, and try it:\n${commandLine("doctor", "--agent", path)}`);
    } else say(`\nAudit it:\n${commandLine("audit", "--agent", path)}`);
  });
}

export async function init(
  name: string,
  words: string[],
  { agent }: { agent?: boolean },
): Promise<void> {
  if (words.length > 0 && !agent) {
    throw new InputError(
      "Only an agent has a command.",
      "Add --agent, or give just the name of the new suite.",
    );
  }
  const folder = name.replace(/\.ya?ml$/i, "");
  const id = folder.trim() === "" ? undefined : idFromName(basename(resolve(folder)));
  if (id === undefined) {
    throw new InputError(
      `"${name}" has no letter or digit to make an id of.`,
      "Try a name such as my-suite.",
    );
  }
  const agentFile = join(folder, "agent.yaml");
  const guess = words.length > 0 ? firstGuess(words, folder) : undefined;
  if (guess && existsSync(agentFile) && holdsGuess(agentFile, guess)) {
    return connect(id, agentFile, words, false);
  }
  const texts = agent ? { "agent.yaml": starterAgentFile(id, guess) } : starterFiles(id);
  const files = Object.entries(texts).map(([path, text]) => ({ path: join(folder, path), text }));
  const taken = files.find(({ path }) => existsSync(path));
  if (taken) {
    throw new InputError(
      `${taken.path} already exists, so nothing was written.`,
      "Choose another name.",
    );
  }
  writingTo(folder, "Choose a writable folder.", () => {
    for (const { path, text } of files) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { flag: "wx" });
    }
  });
  if (guess) return connect(id, agentFile, words, true);
  const advice = agent ? adviceForAgent(agentFile) : adviceForSuite(join(folder, "suite.yaml"));
  for (const { path } of files) process.stdout.write(`Wrote ${path}\n`);
  process.stdout.write(`\n${advice.join("\n")}\n`);
}
