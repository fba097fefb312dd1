import { Command } from "commander";
import { examples, RUN_ARGUMENT } from "../../flags/help.ts";
import { redisOption } from "../../flags/queue-options.ts";

export function cancelCommand(): Command {
  return new Command("cancel")
    .description("stop a run; finished sessions keep their results")
    .argument("<run>", RUN_ARGUMENT)
    .addOption(redisOption())
    .addHelpText("after", examples("cancel last"))
    .action(async (run, options) => (await import("./action.ts")).cancel(run, options));
}
