import { Command } from "commander";
import { examples } from "../../flags/help.ts";
import { positiveInteger } from "../../flags/option-values.ts";
import { age, redisOption } from "../../flags/queue-options.ts";

export function pruneCommand(): Command {
  return new Command("prune")
    .description("delete old runs from disk and Redis; queued and running ones stay")
    .option(
      "--older-than <age>",
      "default: DHELIX_E2E_RETAIN, else 30d; with --keep alone, any age",
      age,
    )
    .option("--keep <n>", "keep this many of the newest runs, whatever their age", positiveInteger)
    .option("--dry-run", "only print the ids")
    .addOption(redisOption())
    .addHelpText("after", examples("prune --older-than 14d --keep 10"))
    .action(async (options) => (await import("./action.ts")).prune(options));
}
