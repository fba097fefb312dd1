import { Command } from "commander";
import { examples, RUN_ARGUMENT } from "../../flags/help.ts";
import { positiveInteger } from "../../flags/option-values.ts";
import { redisOption } from "../../flags/queue-options.ts";

export function statusCommand(): Command {
  return new Command("status")
    .description("show the newest runs and the workers, or one run's sessions")
    .argument("[run]", RUN_ARGUMENT)
    .option("--limit <n>", "how many runs to show", positiveInteger, 20)
    .option("--json", "print JSON")
    .addOption(redisOption())
    .addHelpText("after", examples("status", "status last --json"))
    .action(async (run, options) => (await import("./action.ts")).status(run, options));
}
