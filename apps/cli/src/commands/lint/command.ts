import { SANDBOX_MODES } from "@dhelix-e2e/sandbox/confinement/sandbox";
import { Command, Option } from "commander";
import { examples } from "../../flags/help.ts";
import { positiveInteger } from "../../flags/option-values.ts";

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
    .option("--faults <n>", "the most faults that --mutate plants", positiveInteger, 200)
    .option("--strict", "exit 1 for a weak check, or for a planted fault that is missed")
    .addHelpText("after", examples("lint my-suite/suite.yaml"))
    .action(async (suite, options) => (await import("./action.ts")).lint(suite, options));
}
