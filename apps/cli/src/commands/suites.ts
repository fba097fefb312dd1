import { RUN_OPTIONS } from "@dhelix-e2e/core";
import { SANDBOX_MODES } from "@dhelix-e2e/sandbox";
import { Command, Option } from "commander";
import { examples, RUN_ARGUMENT } from "../flags/help.ts";
import { list, positiveInteger, turnNumber } from "../flags/option-values.ts";
import { redisOption } from "../flags/queue-options.ts";
import { flagFor } from "../flags/selection.ts";

export function listCommand(): Command {
  return new Command("list")
    .description("show the suites, agents and cassettes")
    .option("--cassettes <dir>", "default: ./recordings, then the shipped ones")
    .option("--json", "print JSON")
    .addHelpText("after", examples("list --json"))
    .action(async (options) => (await import("../actions/list.ts")).list(options));
}

export function lintCommand(): Command {
  return new Command("lint")
    .description("validate a suite, run its script, and name the checks that an idle model passes")
    .argument("<suite>", "a suite file, its folder, or a built-in id")
    .option(
      "--agent <id|file>",
      "the agent to try it with (default: reference, or one that the suite is for)",
    )
    .option("--agent-path <path>", "the agent's executable or checkout")
    .addOption(new Option("--sandbox <mode>", "as for run").choices(SANDBOX_MODES))
    .option(
      "--mutate",
      "plant faults in the script's solution, and name those that the checks miss",
    )
    .addOption(flagFor(RUN_OPTIONS.plugins))
    .option("--faults <n>", "the most faults that --mutate plants", positiveInteger, 200)
    .option("--strict", "exit 1 for a weak check, or for a planted fault that is missed")
    .addHelpText("after", examples("lint my-suite/suite.yaml"))
    .action(async (suite, options) => (await import("../actions/lint.ts")).lint(suite, options));
}

export function freezeCommand(): Command {
  return new Command("freeze")
    .description("write a session as a suite with a script, which any agent can run with no model")
    .argument("<run>", RUN_ARGUMENT)
    .option("--session <n>", "the session, by its number or id (default: the only one)")
    .requiredOption("--out <dir>", "the new folder; its name becomes the suite's id")
    .addOption(redisOption())
    .addHelpText("after", examples("freeze last --session 3 --out e2e/lost-edit"))
    .action(async (run, options) => (await import("../actions/freeze.ts")).freeze(run, options));
}

const SAMPLE = "recordings/context-retention/reference/scripted.json";

const cassetteActions = (): Promise<typeof import("../actions/cassette.ts")> =>
  import("../actions/cassette.ts");

export function cassetteCommand(): Command {
  const command = new Command("cassette")
    .description("save, accept, read, compare and verify recordings")
    .addHelpText("after", examples("cassette save last", "cassette verify"));
  command
    .command("save")
    .description("turn the sessions of a finished run into recordings")
    .argument("<run>", RUN_ARGUMENT)
    .option("--cassettes <dir>", "default: where the run recorded, else ./recordings")
    .option("--session <ids>", "only these sessions; the start of an id will do", list)
    .option("--force", "let a session that failed replace an earlier recording")
    .option("--redis <url>", "the shared Redis that holds the run")
    .addHelpText("after", examples("cassette save last --session 003 --cassettes failures"))
    .action(async (run, options) => (await cassetteActions()).save(run, options));
  command
    .command("accept")
    .description("make a passed replay's requests the recorded ones, so that its drift is gone")
    .argument("<run>", RUN_ARGUMENT)
    .option("--session <ids>", "only these sessions; the start of an id will do", list)
    .option("--force", "also accept a replay that kept to its cassette but failed")
    .option("--redis <url>", "the shared Redis that holds the run")
    .addHelpText("after", examples("cassette accept last"))
    .action(async (run, options) => (await cassetteActions()).accept(run, options));
  command
    .command("show")
    .description("print a cassette as a conversation")
    .argument("<file>", "a cassette")
    .option("--turn <n>", "only this turn, from 0", turnNumber)
    .option("--full", "also the system prompt, the tools and all of each long text")
    .addHelpText("after", examples(`cassette show ${SAMPLE} --turn 2`))
    .action(async (file, options) => (await cassetteActions()).show(file, options));
  command
    .command("diff")
    .description("compare two cassettes, ignoring volatile values; exits 1 if they differ")
    .argument("<old>", "a cassette")
    .argument("<new>", "another")
    .addHelpText("after", examples(`cassette diff old.json ${SAMPLE}`))
    .action(async (old, fresh) => (await cassetteActions()).diff(old, fresh));
  command
    .command("verify")
    .description(
      "look for damage, secrets and cassettes that no longer fit their suite; exits 1 on any",
    )
    .argument(
      "[paths...]",
      "cassettes or folders of them (default: ./recordings, else the shipped ones)",
    )
    .option("--cassettes <dir>", "a folder of cassettes")
    .option("--suite <files>", "your own suites, to compare their cassettes with", list)
    .addHelpText("after", examples("cassette verify recordings --suite e2e/greeting.yaml"))
    .action(async (paths, options) => (await cassetteActions()).verify(paths, options));
  return command;
}
