import { RUN_OPTIONS } from "@dhelix-e2e/core";
import { Command, InvalidArgumentError } from "commander";
import { examples, RUN_ARGUMENT } from "../flags/help.ts";
import { list, percentage, percentageOfAll } from "../flags/option-values.ts";
import { redisOption } from "../flags/queue-options.ts";
import { flagFor } from "../flags/selection.ts";

export function reportCommand(): Command {
  return new Command("report")
    .description("print a run's report, also while it is unfinished")
    .addOption(redisOption())
    .argument("<run>", RUN_ARGUMENT)
    .option(
      "--format <format>",
      "md, json, junit, html, atif, github or a plug-in's (default: by the ending of --out, else md)",
    )
    .addOption(flagFor(RUN_OPTIONS.plugins))
    .option("--session <id>", "only this session, by its id or number")
    .option("--out <path>", "write it to this file")
    .addHelpText(
      "after",
      examples("report last --out report.html", "report last --format atif --session 3"),
    )
    .action(async (run, options) => (await import("../actions/report.ts")).report(run, options));
}

function port(value: string): number {
  if (/^\d{1,5}$/.test(value) && Number(value) <= 65_535) return Number(value);
  throw new InvalidArgumentError("Give a port from 1 to 65535, or 0 for any free one.");
}

export function viewCommand(): Command {
  return new Command("view")
    .description("serve a local page of all runs: live progress, the queue, comparisons and trends")
    .argument("[run]", `the run to open first: ${RUN_ARGUMENT}`)
    .option("--port <n>", "on 127.0.0.1 (default: any free one)", port)
    .addOption(redisOption())
    .addHelpText("after", examples("view", "view last --port 8080"))
    .action(async (run, options) => (await import("../actions/view.ts")).view(run, options));
}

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
      (await import("../actions/compare.ts")).compare(base, next, options),
    );
}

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
    .action(async (run, options) => (await import("../actions/regrade.ts")).regrade(run, options));
}
