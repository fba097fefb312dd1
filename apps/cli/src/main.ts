import { statSync } from "node:fs";
import { parseEnv } from "node:util";
import { codeOf, InputError, messageOf, neutralize } from "@dhelix-e2e/base";
import { readTextFile } from "@dhelix-e2e/base/input";
import { SERVICES } from "@dhelix-e2e/fixtures/wire";
import { CommanderError } from "commander";
import { createProgram } from "./commands/program.ts";

/** Reads `.env` in the current folder. A variable that the shell already set wins. */
function loadDotEnv(): void {
  if (!statSync(".env", { throwIfNoEntry: false })?.isFile()) return;
  const written = parseEnv(readTextFile(".env"));
  // An address brings the key that is written with it. The shell's key is for the shell's service.
  for (const { keyVariable, urlVariable = "" } of SERVICES) {
    const bringsAddress = written[urlVariable] && process.env[urlVariable] === undefined;
    if (bringsAddress && keyVariable in written) delete process.env[keyVariable];
  }
  for (const [name, value] of Object.entries(written)) process.env[name] ??= value;
}

// A reader such as `head` may close the pipe early; that must not end a run.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (codeOf(error) !== "EPIPE") throw error;
  });
}

try {
  await createProgram(process.argv[2]).hook("preAction", loadDotEnv).parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else if (error instanceof InputError) {
    process.stderr.write(`error: ${neutralize(error.message)}\n`);
    process.exitCode = 2;
  } else if (codeOf(error) === "ENOSPC" || codeOf(error) === "EDQUOT") {
    const fix = "Make room, for example with `dhelix-e2e prune --keep 5`, and try again.";
    process.stderr.write(`error: The disk is full (${neutralize(messageOf(error))}).\n${fix}\n`);
    process.exitCode = 2;
  } else {
    throw error;
  }
}
