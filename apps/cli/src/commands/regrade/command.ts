import { RUN_OPTIONS } from "@dhelix-e2e/core/domain/run-options";
import { Command } from "commander";
import { examples, RUN_ARGUMENT } from "../../flags/help.ts";
import { list } from "../../flags/option-values.ts";
import { flagFor } from "../../flags/selection.ts";

export function regradeCommand(): Command {
  return new Command("regrade")
    .description(
      "apply changed checks to a run's stored evidence, as a new run, without running the agent",
    )
    .argument("<run>", RUN_ARGUMENT)
    .option(
      "--suite <files>",
      "take the checks from these, if the run's own suite files have moved",
      list,
    )
    .option("--all", "also run the checks that have not changed")
    .option("--judge [model]", "also get the ratings that are missing (default: the run's judge)")
    .addOption(
      flagFor({ ...RUN_OPTIONS.baseUrl, help: "the judge's service (default: the run's)" }),
    )
    .addOption(flagFor(RUN_OPTIONS.upstreamType))
    .addOption(flagFor(RUN_OPTIONS.apiKeyEnv))
    .addOption(flagFor(RUN_OPTIONS.apiKeyHeader))
    .addOption(flagFor(RUN_OPTIONS.prices))
    .option("--json", "print only report.json on stdout")
    .addOption(flagFor(RUN_OPTIONS.out))
    .addHelpText("after", examples("regrade last", "regrade last --judge"))
    .action(async (run, options) => (await import("./action.ts")).regrade(run, options));
}
