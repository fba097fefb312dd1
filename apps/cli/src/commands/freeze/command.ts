import { Command } from "commander";
import { examples, RUN_ARGUMENT } from "../../flags/help.ts";
import { redisOption } from "../../flags/queue-options.ts";

export function freezeCommand(): Command {
  return new Command("freeze")
    .description("write a session as a suite with a script, which any agent can run with no model")
    .argument("<run>", RUN_ARGUMENT)
    .option("--session <n>", "the session, by its number or id (default: the only one)")
    .requiredOption("--out <dir>", "the new folder; its name becomes the suite's id")
    .addOption(redisOption())
    .addHelpText("after", examples("freeze last --session 3 --out e2e/lost-edit"))
    .action(async (run, options) => (await import("./action.ts")).freeze(run, options));
}
