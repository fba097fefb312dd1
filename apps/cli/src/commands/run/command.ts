import { Command } from "commander";
import { examples } from "../../flags/help.ts";
import { withSelection } from "../../flags/selection.ts";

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
      (await import("./head-start.ts")).headStart(options);
      await (await import("./action.ts")).run(options);
    });
}
