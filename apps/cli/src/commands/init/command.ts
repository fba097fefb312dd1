import { Command } from "commander";
import { examples } from "../../flags/help.ts";

export function initCommand(): Command {
  return new Command("init")
    .description("write a commented starter suite, with its script and starting files")
    .argument("<name>", "the new folder; its name becomes the suite's id")
    .addHelpText("after", examples("init my-suite"))
    .action(async (name) => (await import("./action.ts")).init(name));
}
