import { RUN_OPTIONS } from "@dhelix-e2e/core/domain/run-options";
import { Command, Option } from "commander";
import { examples } from "../../flags/help.ts";
import { flagFor } from "../../flags/selection.ts";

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
    .option("--json", "print JSON")
    .addHelpText("after", examples("validate ../task-board --stack springboot-react"))
    .action(async (dir, options) => (await import("./action.ts")).validate(dir, options));
}
