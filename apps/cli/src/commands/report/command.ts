import { Command } from "commander";
import { examples, RUN_ARGUMENT } from "../../flags/help.ts";
import { redisOption } from "../../flags/queue-options.ts";

export function reportCommand(): Command {
  return new Command("report")
    .description("print a run's report, also while it is unfinished")
    .addOption(redisOption())
    .argument("<run>", RUN_ARGUMENT)
    .option(
      "--format <format>",
      "md, json, junit, html, atif or github (default: by the ending of --out, else md)",
    )
    .option("--session <id>", "only this session, by its id or number")
    .option("--out <path>", "write it to this file")
    .addHelpText(
      "after",
      examples("report last --out report.html", "report last --format atif --session 3"),
    )
    .action(async (run, options) => (await import("./action.ts")).report(run, options));
}
