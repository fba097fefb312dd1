import { Command } from "commander";
import { examples } from "../../flags/help.ts";
import { withSelection } from "../../flags/selection.ts";

/** With these alone, no model is asked, so `doctor` costs nothing. */
const OFFLINE_FLAGS = ["stack", "image", "agent", "agentPath", "sandbox", "json"];

const HELP = `
With no flag, it lists what this machine, each stack and each agent lacks.
With --stack or --image, it looks at those stacks, and exits 2 unless they can be graded in full.
With --agent, it tries that agent on a short script, and exits 2 if anything is wrong.
With any other flag of a run, it makes one small live tool call for each agent and model, and exits 2 if one fails.`;

export function doctorCommand(): Command {
  const command = new Command("doctor")
    .description("show what would stop a run, and how to mend it")
    .option("--json", "print JSON")
    .addHelpText("after", HELP)
    .addHelpText(
      "after",
      examples(
        "doctor",
        "doctor --stack flutter-webview",
        "doctor --agent my-agent/agent.yaml",
        "doctor --plan nightly.yaml",
      ),
    );
  return withSelection(command).action(async (flags) => {
    if (Object.keys(flags).some((name) => !OFFLINE_FLAGS.includes(name))) {
      return (await import("./trial.ts")).doctorRoutes(flags);
    }
    if (flags.agent) return (await import("./trial.ts")).doctorAgent(flags);
    return (await import("./action.ts")).doctor(flags);
  });
}
