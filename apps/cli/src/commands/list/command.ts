import { Command } from "commander";
import { examples } from "../../flags/help.ts";

export function listCommand(): Command {
  return new Command("list")
    .description("show the suites, agents and cassettes")
    .option("--cassettes <dir>", "default: ./recordings, then the shipped ones")
    .option("--json", "print JSON")
    .addHelpText("after", examples("list --json"))
    .action(async (options) => (await import("./action.ts")).list(options));
}
