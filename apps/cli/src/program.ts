import { readFileSync } from "node:fs";
import { InputError, shipped } from "@dhelix-e2e/base";
import { Command } from "commander";
import { auditCommand } from "./commands/audit/command.ts";
import { doctorCommand } from "./commands/doctor/command.ts";
import { initCommand } from "./commands/init/command.ts";
import {
  cancelCommand,
  daemonCommand,
  enqueueCommand,
  pruneCommand,
  scheduleCommand,
  statusCommand,
  tailCommand,
} from "./commands/queue.ts";
import { compareCommand, regradeCommand, reportCommand, viewCommand } from "./commands/results.ts";
import {
  bisectCommand,
  resumeCommand,
  runCommand,
  validateCommand,
  warmCommand,
} from "./commands/runs.ts";
import { cassetteCommand, freezeCommand, lintCommand, listCommand } from "./commands/suites.ts";
import { examples } from "./flags/help.ts";

/** A command file only declares; it imports its action when that runs, so that `--help` stays quick. */
const COMMANDS: Record<string, () => Command> = {
  run: runCommand,
  audit: auditCommand,
  enqueue: enqueueCommand,
  tail: tailCommand,
  status: statusCommand,
  cancel: cancelCommand,
  resume: resumeCommand,
  report: reportCommand,
  view: viewCommand,
  compare: compareCommand,
  bisect: bisectCommand,
  freeze: freezeCommand,
  regrade: regradeCommand,
  init: initCommand,
  lint: lintCommand,
  validate: validateCommand,
  list: listCommand,
  cassette: cassetteCommand,
  doctor: doctorCommand,
  warm: warmCommand,
  daemon: daemonCommand,
  schedule: scheduleCommand,
  prune: pruneCommand,
};

/** Commander would keep the last value in silence. The values are not shown, since one may be a key. */
function refuseSecondValues(command: Command): void {
  command.commands.forEach(refuseSecondValues);
  for (const option of command.options.filter(({ required, optional }) => required || optional)) {
    const given = new Set<unknown>();
    command.on(`option:${option.name()}`, (value: unknown) => {
      const collects = typeof command.getOptionValue(option.attributeName()) === "object";
      if (collects || given.add(value).size === 1) return;
      throw new InputError(`${option.long} is given twice, and takes one value.`, "Remove one.");
    });
  }
}

function throwInsteadOfExiting(command: Command): Command {
  command.commands.forEach(throwInsteadOfExiting);
  return command.exitOverride();
}

/** Given the command line's first word, it declares only that command, if there is one of that name. */
export function createProgram(firstWord?: string): Command {
  const { version, description } = JSON.parse(readFileSync(shipped("package.json"), "utf8"));
  const program = new Command("dhelix-e2e").description(description).version(version);
  const named = Object.entries(COMMANDS).find(([name]) => name === firstWord)?.[1];
  const wanted = named ? [named] : Object.values(COMMANDS);
  for (const create of wanted) program.addCommand(create());
  program.addHelpText(
    "after",
    examples("run --scenario context-retention --agent reference --mode replay"),
  );
  refuseSecondValues(program);
  return throwInsteadOfExiting(program);
}
