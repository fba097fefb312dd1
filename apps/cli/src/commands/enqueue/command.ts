import { Command } from "commander";
import { examples } from "../../flags/help.ts";
import { withPlacement } from "../../flags/queue-options.ts";
import { withSelection } from "../../flags/selection.ts";

export function enqueueCommand(): Command {
  const command = new Command("enqueue").description(
    "queue a run for the daemon, and print its id",
  );
  return withPlacement(withSelection(command).optionsGroup("Queue:"))
    .option("--follow", "then act as tail")
    .option("--no-start", "never start a daemon on this machine")
    .addHelpText(
      "after",
      examples(
        "enqueue --scenario context-retention --agent reference --mode replay --follow",
        "enqueue --plan nightly.yaml --priority low",
      ),
    )
    .action(async (options) => (await import("./action.ts")).enqueue(options));
}
