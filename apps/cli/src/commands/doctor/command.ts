import { InputError } from "@dhelix-e2e/base";
import { Command } from "commander";
import { examples } from "../../flags/help.ts";
import { withSelection } from "../../flags/selection.ts";

/** With these alone, no model is asked, so `doctor` costs nothing. */
const OFFLINE_FLAGS = ["stack", "image", "agent", "agentPath", "sandbox", "json", "write"];

const HELP = `
With no flag, it lists what this machine, each stack and each agent lacks.
With --stack or --image, it looks at those stacks, and exits 2 unless they can be graded in full.
With --agent, it calibrates that agent with no model, shows what it found, and exits 2 if anything is wrong.
With any other flag of a run, it makes one small live tool call for each agent and model, and exits 2 if one fails.`;

export function doctorCommand(): Command {
  const command = new Command("doctor")
    .description("show what would stop a run, and how to mend it")
    .option("--json", "print JSON")
    .option("--write", "with --agent FILE: add what was found to the file")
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
    const isLive = Object.keys(flags).some((name) => !OFFLINE_FLAGS.includes(name));
    if (flags.write && (isLive || !flags.agent)) {
      throw new InputError(
        "--write saves what is found out about one agent, with no model.",
        "Use it as in: dhelix-e2e doctor --agent FILE --write",
      );
    }
    if (isLive) {
      return (await import("./trial.ts")).doctorRoutes(flags);
    }
    if (flags.agent) return (await import("./trial.ts")).doctorAgent(flags);
    return (await import("./action.ts")).doctor(flags);
  });
}
