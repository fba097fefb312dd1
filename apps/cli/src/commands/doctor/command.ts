import { Command } from "commander";
import { examples } from "../../flags/help.ts";
import { list } from "../../flags/option-values.ts";

export function doctorCommand(): Command {
  return new Command("doctor")
    .description("show what this machine lacks, and how to get it")
    .option("--stack <ids>", "only these stacks; exit 2 unless they can be graded in full", list)
    .option("--json", "print JSON")
    .addHelpText("after", examples("doctor", "doctor --stack flutter-webview"))
    .action(async (options) => (await import("./action.ts")).doctor(options));
}
