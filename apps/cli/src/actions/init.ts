import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { starterAgentFile, takesPrompt } from "@dhelix-e2e/agents";
import { examineAgent, findLaunch, firstGuess } from "@dhelix-e2e/audit";
import { InputError, shellLine, writeAtomically } from "@dhelix-e2e/base";
import { idFromName } from "@dhelix-e2e/base/input";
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

/** Turns the new file at `path` into one that starts `command`, and shows what `doctor` would. */
async function connect(id: string, path: string, command: string[]): Promise<void> {
  let isWritten = false;
  await interruptibly(async (signal) => {
    const guess = firstGuess(command, dirname(path));
    try {
      writeAtomically(path, starterAgentFile(id, guess));
      const launch = await findLaunch(path, guess, takesPrompt({ command }), signal);
      writeAtomically(path, starterAgentFile(id, launch ?? guess));
    } catch (error) {
      // The file would stand in the way of the next try.
      rmSync(path);
      if (readdirSync(dirname(path)).length === 0) rmdirSync(dirname(path));
      throw error;
    }
    isWritten = true;
    say(`Wrote ${path}`);
    printTrial("agent", (await examineAgent({ agent: path }, signal)).findings);
  });
  if (!isWritten) return;
  if (process.exitCode)
    say(`\nMend the file, and try it:\n${commandLine("doctor", "--agent", path)}`);
  else say(`\nAudit it:\n${commandLine("audit", "--agent", path)}`);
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
  const texts = agent ? { "agent.yaml": starterAgentFile(id) } : starterFiles(id);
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
  const agentFile = join(folder, "agent.yaml");
  if (words.length > 0) return connect(id, agentFile, words);
  const advice = agent ? adviceForAgent(agentFile) : adviceForSuite(join(folder, "suite.yaml"));
  for (const { path } of files) process.stdout.write(`Wrote ${path}\n`);
  process.stdout.write(`\n${advice.join("\n")}\n`);
}
