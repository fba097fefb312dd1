import { list, percentage, percentageOfAll, port } from "../flags/option-values.ts";
import { type Declarations, RUN_ARGUMENT } from "./subcommand.ts";

export const RESULT_COMMANDS: Declarations = {
  report: (command) =>
    command
      .description("print a run's report, also while it is unfinished")
      .runArgument()
      .option(
        "--format <format>",
        "md, json, junit, html, atif, github or a plug-in's (default: by the ending of --out, else md)",
      )
      .runOption("plugins")
      .option("--session <id>", "only this session, by its id or number")
      .option("--out <path>", "write it to this file")
      .examples("report last --out report.html", "report last --format atif --session 3")
      .action(async (run, options) => (await import("../actions/report.ts")).report(run, options)),

  view: (command) =>
    command
      .description(
        "serve a local page of all runs: live progress, the queue, comparisons and trends",
      )
      .argument("[run]", `the run to open first: ${RUN_ARGUMENT}`)
      .option("--port <n>", "on 127.0.0.1 (default: any free one)", port)
      .redisOption()
      .examples("view", "view last --port 8080")
      .action(async (run, options) => (await import("../actions/view.ts")).view(run, options)),

  compare: (command) =>
    command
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
      .redisOption()
      .examples(
        "compare baseline/report.json last",
        "compare baseline last --out compare.html",
        "compare baseline last --min-pass-rate 80% --max-cost-rise 25%",
      )
      .action(async (base, next, options) =>
        (await import("../actions/compare.ts")).compare(base, next, options),
      ),

  bisect: (command) =>
    command
      .description("find the agent's first commit at which a replay, a script or a drill fails")
      .requiredOption("--good <ref>", "a commit at which it passes")
      .option("--bad <ref>", "a later one at which it fails (default: HEAD)")
      .option("--json", "print JSON, with the commit's id as firstBad")
      .allRunOptions()
      .examples(
        'bisect --good v0.1.0 --build "npm ci && npm run build" --scenario all --mode replay',
      )
      .action(async (options) => (await import("../actions/bisect.ts")).bisect(options)),

  freeze: (command) =>
    command
      .description(
        "write a session as a suite with a script, which any agent can run with no model",
      )
      .argument("[run]", RUN_ARGUMENT)
      .redisOption()
      .option("--session <n>", "the session, by its number or id (default: the only one)")
      .option("--log <file>", "in place of a run: an agent's own log of a session, or ATIF")
      .option("--turns <range>", "with --log: only these turns, counted from 0, such as 3-5")
      .requiredOption("--out <dir>", "the new folder; its name becomes the suite's id")
      .examples(
        "freeze last --session 3 --out e2e/lost-edit",
        "freeze --log transcript.jsonl --out e2e/dollar-edit",
      )
      .action(async (run, options) => (await import("../actions/freeze.ts")).freeze(run, options)),

  regrade: (command) =>
    command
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
      .runOption("baseUrl", "the judge's service (default: the run's)")
      .runOptions("upstreamType", "apiKeyEnv", "apiKeyHeader", "prices")
      .option("--json", "print only report.json on stdout")
      .runOption("out")
      .examples("regrade last", "regrade last --judge")
      .action(async (run, flags) => (await import("../actions/regrade.ts")).regrade(run, flags)),
};
