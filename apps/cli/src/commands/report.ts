import { Command } from "commander";
import { examples, RUN_ARGUMENT } from "../help.ts";

export function reportCommand(): Command {
  return new Command("report")
    .description("print a run's report, also while it is unfinished")
    .argument("<run>", RUN_ARGUMENT)
    .option("--format <format>", "md or json", "md")
    .option("--out <path>", "write it to this file")
    .addHelpText("after", examples("report last --format json --out report.json"))
    .action(async (run, options) => (await import("../actions/report.ts")).report(run, options));
}
