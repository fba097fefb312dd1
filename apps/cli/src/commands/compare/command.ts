import { Command } from "commander";
import { examples } from "../../flags/help.ts";
import { percentage, percentageOfAll } from "../../flags/option-values.ts";
import { redisOption } from "../../flags/queue-options.ts";

export function compareCommand(): Command {
  return new Command("compare")
    .description(
      "say whether results changed between two runs; exits 1 on a regression or a missed gate",
    )
    .argument("<base>", "a run, a report.json, or a folder that holds one")
    .argument("<new>", "the same, after the change")
    .option("--format <format>", "md, json or html (default: by the ending of --out, else md)")
    .option("--json", "the same as --format json")
    .option("--out <path>", "write it to this file")
    .option("--min-pass-rate <percent>", "gate: the least for each suite", percentageOfAll)
    .option("--max-apart <percent>", "gate: the most sessions counted apart", percentageOfAll)
    .option("--max-cost-rise <percent>", "gate: the greatest rise in cost", percentage)
    .option("--max-token-rise <percent>", "gate: the greatest rise in tokens", percentage)
    .option("--max-exchange-rise <percent>", "gate: the greatest rise in exchanges", percentage)
    .addOption(redisOption())
    .addHelpText(
      "after",
      examples(
        "compare baseline/report.json last",
        "compare baseline last --out compare.html",
        "compare baseline last --min-pass-rate 80% --max-cost-rise 25%",
      ),
    )
    .action(async (base, next, options) =>
      (await import("./action.ts")).compare(base, next, options),
    );
}
