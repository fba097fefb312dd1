import { readFileSync } from "node:fs";
import { shipped } from "@dhelix-e2e/base";
import { MACHINE_COMMANDS } from "./machine.ts";
import { RESULT_COMMANDS } from "./results.ts";
import { RUN_COMMANDS } from "./runs.ts";
import { refuseSecondValues, Subcommand } from "./subcommand.ts";
import { SUITE_COMMANDS } from "./suites.ts";

const COMMANDS = { ...RUN_COMMANDS, ...RESULT_COMMANDS, ...SUITE_COMMANDS, ...MACHINE_COMMANDS };

/** Given the command line's first word, it declares only that command, if there is one of that name. */
export function createProgram(firstWord = ""): Subcommand {
  const { version, description } = JSON.parse(readFileSync(shipped("package.json"), "utf8"));
  const program = new Subcommand("dhelix-e2e")
    .description(description)
    .version(version)
    .examples("run --scenario context-retention --agent reference --mode replay")
    .exitOverride();
  for (const [name, declare] of Object.entries(COMMANDS)) {
    if (name === firstWord || !Object.hasOwn(COMMANDS, firstWord)) declare(program.command(name));
  }
  refuseSecondValues(program);
  return program;
}
