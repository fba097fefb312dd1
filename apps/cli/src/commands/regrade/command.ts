import { Command } from "commander";
import { examples, RUN_ARGUMENT } from "../../flags/help.ts";
import { list } from "../../flags/option-values.ts";

export function regradeCommand(): Command {
  return new Command("regrade")
    .description(
      "apply changed checks to a run's stored evidence, as a new run, with no model call",
    )
    .argument("<run>", RUN_ARGUMENT)
    .option(
      "--suite <files>",
      "take the checks from these, if the run's own suite files have moved",
      list,
    )
    .option("--all", "also run the checks that have not changed")
    .option("--json", "print only report.json on stdout")
    .option("--out <dir>", "also write the reports and evidence here")
    .addHelpText("after", examples("regrade last"))
    .action(async (run, options) => (await import("./action.ts")).regrade(run, options));
}
