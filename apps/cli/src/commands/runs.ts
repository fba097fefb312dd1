import { RUN_OPTIONS } from "@dhelix-e2e/core";
import { Command, Option } from "commander";
import { examples, RUN_ARGUMENT } from "../flags/help.ts";
import { list, positiveInteger } from "../flags/option-values.ts";
import { redisOption } from "../flags/queue-options.ts";
import { flagFor, withSelection } from "../flags/selection.ts";

export function runCommand(): Command {
  return withSelection(
    new Command("run").description("run sessions in this process, with no daemon and no Redis"),
  )
    .option("--json", "print only report.json on stdout")
    .addHelpText(
      "after",
      examples(
        "run --scenario context-retention --agent reference --mode replay",
        "run --suite ./my-suite.yaml --agent-path ../dhelix --record",
      ),
    )
    .action(async (options) => {
      (await import("../actions/head-start.ts")).headStart(options);
      await (await import("../actions/run.ts")).run(options);
    });
}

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
    .action(async (run, options) => (await import("../actions/resume.ts")).resume(run, options));
  const { sessionTokens, sessionCost, runTokens, runCost } = RUN_OPTIONS;
  command.optionsGroup("A new budget, which counts what the run has spent:");
  for (const limit of [sessionTokens, sessionCost, runTokens, runCost])
    command.addOption(flagFor(limit));
  return command;
}

export function bisectCommand(): Command {
  const command = new Command("bisect")
    .description("find the agent's first commit at which a replay, a script or a drill fails")
    .requiredOption("--good <ref>", "a commit at which it passes")
    .option("--bad <ref>", "a later one at which it fails (default: HEAD)")
    .option("--build <command>", "builds each commit; one that does not build is skipped")
    .option("--json", "print JSON, with the commit's id as firstBad");
  return withSelection(command)
    .addHelpText(
      "after",
      examples(
        'bisect --good v0.1.0 --build "npm ci && npm run build" --scenario all --mode replay',
      ),
    )
    .action(async (options) => (await import("../actions/bisect.ts")).bisect(options));
}

export function validateCommand(): Command {
  return new Command("validate")
    .description("grade an existing project, without changing it")
    .argument("<dir>", "the project's folder")
    .option("--stack <id>", "the built-in stack to grade it as")
    .addOption(
      new Option("--suite <id|file>", "any suite, whose final checks are used").conflicts("stack"),
    )
    .addOption(
      flagFor({
        ...RUN_OPTIONS.mutation,
        help: "also plant seeded faults, and report how many the tests catch",
      }),
    )
    .addOption(
      flagFor({
        ...RUN_OPTIONS.allowUnverified,
        help: "grade the rest, and exit 0, although a toolchain is missing",
      }),
    )
    .addOption(
      flagFor({
        ...RUN_OPTIONS.commandTimeout,
        help: "for each build or test command (default: the suite's)",
      }),
    )
    .addOption(
      flagFor({ ...RUN_OPTIONS.sandbox, help: "off lets the project's build run unconfined" }),
    )
    .addOption(flagFor(RUN_OPTIONS.allowPorts))
    .addOption(flagFor({ ...RUN_OPTIONS.network, help: "default: the suite's" }))
    .addOption(flagFor(RUN_OPTIONS.browser))
    .addOption(flagFor({ ...RUN_OPTIONS.image, help: "run the checks in this OCI image" }))
    .addOption(flagFor(RUN_OPTIONS.plugins))
    .option("--json", "print JSON")
    .addHelpText("after", examples("validate ../task-board --stack springboot-react"))
    .action(async (dir, options) =>
      (await import("../actions/validate.ts")).validate(dir, options),
    );
}

export function warmCommand(): Command {
  return new Command("warm")
    .description("fill the shared package caches now, so that a scripted stack needs no network")
    .option("--stack <ids>", 'built-in stacks, or "all"', list)
    .option("--suite <ids|files>", "any built-in suite, or a suite file", list)
    .addOption(flagFor({ ...RUN_OPTIONS.image, help: "fill them for sessions in this OCI image" }))
    .addOption(flagFor(RUN_OPTIONS.sandbox))
    .addHelpText("after", examples("warm --stack flutter-webview", "warm --stack all"))
    .action(async (options) => (await import("../actions/warm.ts")).warm(options));
}
