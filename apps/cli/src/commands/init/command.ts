import { Command } from "commander";
import { examples } from "../../flags/help.ts";

export function initCommand(): Command {
  return new Command("init")
    .description("write a commented starter suite, with its script and starting files")
    .argument("<name>", "the new folder; its name becomes the id")
    .argument("[command...]", "with --agent, after --: the command that starts the agent")
    .option("--agent", "write a commented agent file in place of a suite")
    .addHelpText("after", examples("init my-suite", "init --agent my-agent -- node agent.mjs"))
    .action(async (name, words, options) =>
      (await import("./action.ts")).init(name, words, options),
    );
}
