import { Command } from "commander";
import { examples } from "../../flags/help.ts";
import { withSelection } from "../../flags/selection.ts";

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
    .action(async (options) => (await import("./action.ts")).bisect(options));
}
