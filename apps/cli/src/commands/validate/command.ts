import { BROWSER_MODES } from "@dhelix-e2e/core/domain/browser";
import { NETWORK_MODES, SANDBOX_MODES } from "@dhelix-e2e/core/sandbox/sandbox";
import { Command, Option } from "commander";
import { examples } from "../../flags/help.ts";
import { duration } from "../../flags/option-values.ts";

export function validateCommand(): Command {
  return new Command("validate")
    .description("grade an existing project, without changing it")
    .argument("<dir>", "the project's folder")
    .option("--stack <id>", "the built-in stack to grade it as")
    .addOption(
      new Option("--suite <id|file>", "any suite, whose final checks are used").conflicts("stack"),
    )
    .option("--mutation", "also plant seeded faults, and report how many the tests catch")
    .option("--allow-unverified", "grade the rest, and exit 0, although a toolchain is missing")
    .option(
      "--command-timeout <duration>",
      "for each build or test command (default: the suite's)",
      duration,
    )
    .addOption(new Option("--sandbox <mode>", "default: auto").choices(SANDBOX_MODES))
    .addOption(new Option("--network <mode>", "default: the suite's").choices(NETWORK_MODES))
    .addOption(new Option("--browser <mode>", "default: auto").choices(BROWSER_MODES))
    .option("--image <ref>", "run the checks in this OCI image")
    .option("--json", "print JSON")
    .addHelpText("after", examples("validate ../task-board --stack springboot-react"))
    .action(async (dir, options) => (await import("./action.ts")).validate(dir, options));
}
