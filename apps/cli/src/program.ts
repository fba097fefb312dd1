import { readFileSync } from "node:fs";
import { shipped } from "@dhelix-e2e/core/locations";
import { Command } from "commander";
import { cancelCommand } from "./commands/cancel.ts";
import { cassetteCommand } from "./commands/cassette.ts";
import { compareCommand } from "./commands/compare.ts";
import { daemonCommand } from "./commands/daemon.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { enqueueCommand } from "./commands/enqueue.ts";
import { initCommand } from "./commands/init.ts";
import { lintCommand } from "./commands/lint.ts";
import { listCommand } from "./commands/list.ts";
import { pruneCommand } from "./commands/prune.ts";
import { regradeCommand } from "./commands/regrade.ts";
import { reportCommand } from "./commands/report.ts";
import { resumeCommand } from "./commands/resume.ts";
import { runCommand } from "./commands/run.ts";
import { scheduleCommand } from "./commands/schedule.ts";
import { statusCommand } from "./commands/status.ts";
import { tailCommand } from "./commands/tail.ts";
import { validateCommand } from "./commands/validate.ts";
import { warmCommand } from "./commands/warm.ts";
import { examples } from "./help.ts";

/** A command file only declares; it imports its action when that runs, so that `--help` stays quick. */
const COMMANDS: readonly (() => Command)[] = [
  runCommand,
  enqueueCommand,
  tailCommand,
  statusCommand,
  cancelCommand,
  resumeCommand,
  reportCommand,
  compareCommand,
  regradeCommand,
  initCommand,
  lintCommand,
  validateCommand,
  listCommand,
  cassetteCommand,
  doctorCommand,
  warmCommand,
  daemonCommand,
  scheduleCommand,
  pruneCommand,
];

function throwInsteadOfExiting(command: Command): Command {
  command.commands.forEach(throwInsteadOfExiting);
  return command.exitOverride();
}

export function createProgram(): Command {
  const { version, description } = JSON.parse(readFileSync(shipped("package.json"), "utf8"));
  const program = new Command("dhelix-e2e").description(description).version(version);
  for (const create of COMMANDS) program.addCommand(create());
  program.addHelpText("after", examples("run --scenario context-retention --agent reference --mode replay"));
  return throwInsteadOfExiting(program);
}
