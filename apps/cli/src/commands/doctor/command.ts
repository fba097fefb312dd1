import { Command } from "commander";
import { examples } from "../../flags/help.ts";
import { list } from "../../flags/option-values.ts";

export function doctorCommand(): Command {
  return new Command("doctor")
    .description("show what this machine lacks, and how to get it")
    .option("--stack <ids>", "only these stacks; exit 2 unless they can be graded in full", list)
    .option(
      "--agent <id|file>",
      "only try this agent on a short script; exit 2 if anything is wrong",
    )
    .option("--agent-path <path>", "that agent's executable or checkout")
    .option("--image <ref>", "look for the stacks' toolchains in this image")
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      examples("doctor", "doctor --stack flutter-webview", "doctor --agent my-agent/agent.yaml"),
    )
    .action(async (options) =>
      options.agent === undefined
        ? (await import("./action.ts")).doctor(options)
        : (await import("./agent.ts")).doctorAgent(options),
    );
}
