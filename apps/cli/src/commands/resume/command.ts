import { Command } from "commander";
import { examples, RUN_ARGUMENT } from "../../flags/help.ts";
import { redisOption } from "../../flags/queue-options.ts";

export function resumeCommand(): Command {
  return new Command("resume")
    .description("go on with the sessions that have no result, using this shell's key")
    .argument("<run>", RUN_ARGUMENT)
    .option("--follow", "then act as tail; a run made by `run` is always followed")
    .option("--json", "for a run made by `run`, print only report.json on stdout")
    .option(
      "--base-url <url>",
      "where to find a key that the run had in its URL (default: OPENAI_BASE_URL)",
    )
    .addOption(redisOption())
    .addHelpText("after", examples("resume last --follow"))
    .action(async (run, options) => (await import("./action.ts")).resume(run, options));
}
