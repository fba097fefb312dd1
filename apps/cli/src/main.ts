import { codeOf, InputError, messageOf } from "@dhelix-e2e/base/errors";
import { neutralize } from "@dhelix-e2e/base/terminal-text";
import { CommanderError } from "commander";
import { loadDotEnv } from "./process/dot-env.ts";
import { createProgram } from "./program.ts";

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
