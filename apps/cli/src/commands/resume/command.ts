import { RUN_OPTIONS } from "@dhelix-e2e/core/domain/run-options";
import { Command } from "commander";
import { examples, RUN_ARGUMENT } from "../../flags/help.ts";
import { positiveInteger } from "../../flags/option-values.ts";
import { redisOption } from "../../flags/queue-options.ts";
import { flagFor } from "../../flags/selection.ts";

export function resumeCommand(): Command {
  const command = new Command("resume")
    .description("go on with the sessions that have no result, using this shell's key")
    .argument("<run>", RUN_ARGUMENT)
    .option("--follow", "then act as tail; a run made by `run` is always followed")
    .option("--json", "for a run made by `run`, print only report.json on stdout")
    .option(
      "--base-url <url>",
      "where to find a key that the run had in its URL (default: OPENAI_BASE_URL)",
    )
    .option("--errored", "also run the errored sessions again, from their journals")
    .option("--repeat <n>", "add repeats, up to this many in all", positiveInteger)
    .addOption(redisOption())
    .addHelpText("after", examples("resume last --follow", "resume last --errored --run-cost 60"))
    .action(async (run, options) => (await import("./action.ts")).resume(run, options));
  const { sessionTokens, sessionCost, runTokens, runCost } = RUN_OPTIONS;
  command.optionsGroup("A new budget, which counts what the run has spent:");
  for (const limit of [sessionTokens, sessionCost, runTokens, runCost])
    command.addOption(flagFor(limit));
  return command;
}
