import { OPTION_GROUPS, OPTION_ROWS } from "@dhelix-e2e/core";
import type { Command, Option } from "commander";
import { createProgram } from "../../../apps/cli/src/commands/program.ts";
import { flagFor } from "../../../apps/cli/src/flags/selection.ts";
import { blocks, code, page, prose } from "./markdown.ts";

const program = createProgram();
const help = program.createHelp();

const flagLine = (option: Option): string =>
  `- ${code(option.flags)}: ${prose(help.optionDescription(option))}`;

const RUN_FLAG_LINES = OPTION_ROWS.map(([, option]) => flagLine(flagFor(option)));

/** What `--help` prints after the flags. */
function examplesOf(command: Command): string {
  let printed = "";
  command.configureOutput({ writeOut: (text) => (printed += text) }).outputHelp();
  const added = printed.slice(command.helpInformation().length);
  const lines = added.match(/(?<=^ {2})dhelix-e2e .*/gm);
  return lines ? ["```sh", ...lines, "```"].join("\n") : "";
}

function sectionsOf(command: Command, name: string): string[] {
  const flags = command.options.filter(({ hidden }) => !hidden).map(flagLine);
  const takesRunFlags = RUN_FLAG_LINES.every((line) => flags.includes(line));
  const own = takesRunFlags ? flags.filter((line) => !RUN_FLAG_LINES.includes(line)) : flags;
  const argumentLines = command.registeredArguments
    .filter(({ description }) => description)
    .map((one) => `- ${code(one.name())}: ${prose(help.argumentDescription(one))}`);
  const section = blocks(
    `## ${name}`,
    `${code(`dhelix-e2e ${name} ${command.usage()}`)}: ${prose(command.description())}.`,
    takesRunFlags && "It takes all the [flags of a run](#flags-of-a-run).",
    [...argumentLines, ...own].join("\n"),
    examplesOf(command),
  );
  const shown = help.visibleCommands(command).filter((one) => command.commands.includes(one));
  return [section, ...shown.flatMap((one) => sectionsOf(one, `${name} ${one.name()}`))];
}

export const commandsPage = (): string =>
  page(
    "Commands",
    program.commands.map((one) => `[${code(one.name())}](#${one.name()})`).join(", "),
    program.commands.flatMap((one) => sectionsOf(one, one.name())),
    "## Flags of a run",
    "Most of them are also keys of a [plan or project file](plan.md).",
    Object.entries(OPTION_GROUPS).map(([heading, options]) => [
      `### ${heading.replace(/( \(.*\))?:$/, "")}`,
      Object.values(options).map(flagFor).map(flagLine).join("\n"),
    ]),
  );
