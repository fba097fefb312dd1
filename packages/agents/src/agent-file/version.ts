import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError, shellLine } from "@dhelix-e2e/base";
import { STEADY_ENVIRONMENT, toolchainEnvironment } from "@dhelix-e2e/sandbox";
import { errorLines } from "../drivers/crash.ts";
import { projectPrograms } from "./project-programs.ts";

const VERSION_TIMEOUT_MS = 120_000;
/** Takes "0.86.2" from "aider 0.86.2", and "1.2.0-rc.1" from "v1.2.0-rc.1 (build 7)". */
const VERSION_NUMBER = /\d+(?:\.\d+)+(?:[-+.]?\w+)*/;

/**
 * Runs an agent file's `version` command, with none of the user's variables or settings. Gives the first version number
 * that it prints, or else its first line, which may be a commit.
 */
export async function askVersion(id: string, command: string[], dir: string): Promise<string> {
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
