import { Command } from "commander";
import { examples, RUN_ARGUMENT } from "../../flags/help.ts";
import { redisOption } from "../../flags/queue-options.ts";

export function tailCommand(): Command {
  return new Command("tail")
    .description(
      "show a run's progress from the start, and exit with its code; Ctrl-C only detaches",
    )
    .argument("<run>", RUN_ARGUMENT)
    .addOption(redisOption())
    .addHelpText("after", examples("tail last"))
    .action(async (run, options) => (await import("./action.ts")).tail(run, options));
}
