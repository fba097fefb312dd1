import { readdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { starterAgentFile, takesPrompt } from "@dhelix-e2e/agents";
import { examineAgent, findLaunch, firstGuess } from "@dhelix-e2e/audit";
import { shellLine, writeAtomically } from "@dhelix-e2e/base";
import { say } from "../../output/print.ts";
import { printTrial } from "../doctor/trial.ts";

/** Turns the new file at `path` into one that starts `command`, and shows what `doctor` would. */
export async function connect(id: string, path: string, command: string[]): Promise<void> {
  let isWritten = false;
  await printTrial("agent", {}, async (signal) => {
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
    return (await examineAgent({ agent: path }, signal)).findings;
  });
  if (!isWritten) return;
  const [advice, next] = process.exitCode
    ? ["Mend the file, and try it", "doctor"]
    : ["Audit it", "audit"];
  say(`\n${advice}:\n  ${shellLine(["dhelix-e2e", next, "--agent", path])}`);
}
