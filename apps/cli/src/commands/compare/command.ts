import { Command } from "commander";
import { examples } from "../../flags/help.ts";
import { redisOption } from "../../flags/queue-options.ts";

export function compareCommand(): Command {
  return new Command("compare")
    .description("say whether pass rates changed between two runs; exits 1 only on a regression")
    .argument("<base>", "a run, a report.json, or a folder that holds one")
    .argument("<new>", "the same, after the change")
    .option("--format <format>", "md, json or html (default: by the ending of --out, else md)")
    .option("--json", "the same as --format json")
    .option("--out <path>", "write it to this file")
    .addOption(redisOption())
    .addHelpText(
      "after",
      examples("compare baseline/report.json last", "compare baseline last --out compare.html"),
    )
    .action(async (base, next, options) =>
      (await import("./action.ts")).compare(base, next, options),
    );
}
