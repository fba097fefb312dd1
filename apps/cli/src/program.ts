import { readFileSync } from "node:fs";
import { shipped } from "@dhelix-e2e/base/locations";
import { Command } from "commander";
import { auditCommand } from "./commands/audit/command.ts";
import { bisectCommand } from "./commands/bisect/command.ts";
import { cancelCommand } from "./commands/cancel/command.ts";
import { cassetteCommand } from "./commands/cassette/command.ts";
import { compareCommand } from "./commands/compare/command.ts";
import { daemonCommand } from "./commands/daemon/command.ts";
import { doctorCommand } from "./commands/doctor/command.ts";
import { enqueueCommand } from "./commands/enqueue/command.ts";
import { freezeCommand } from "./commands/freeze/command.ts";
import { initCommand } from "./commands/init/command.ts";
import { lintCommand } from "./commands/lint/command.ts";
import { listCommand } from "./commands/list/command.ts";
import { pruneCommand } from "./commands/prune/command.ts";
import { regradeCommand } from "./commands/regrade/command.ts";
import { reportCommand } from "./commands/report/command.ts";
import { resumeCommand } from "./commands/resume/command.ts";
import { runCommand } from "./commands/run/command.ts";
import { scheduleCommand } from "./commands/schedule/command.ts";
import { statusCommand } from "./commands/status/command.ts";
import { tailCommand } from "./commands/tail/command.ts";
import { validateCommand } from "./commands/validate/command.ts";
import { viewCommand } from "./commands/view/command.ts";
import { warmCommand } from "./commands/warm/command.ts";
import { examples } from "./flags/help.ts";

/** A command file only declares; it imports its action when that runs, so that `--help` stays quick. */
const COMMANDS: readonly (() => Command)[] = [
  runCommand,
  auditCommand,
  enqueueCommand,
  tailCommand,
  statusCommand,
  cancelCommand,
  resumeCommand,
  reportCommand,
  viewCommand,
  compareCommand,
  bisectCommand,
  freezeCommand,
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
  program.addHelpText(
    "after",
    examples("run --scenario context-retention --agent reference --mode replay"),
  );
  return throwInsteadOfExiting(program);
}
