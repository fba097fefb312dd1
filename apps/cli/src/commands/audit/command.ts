import { RUN_OPTIONS } from "@dhelix-e2e/core";
import { Command, InvalidArgumentError } from "commander";
import { examples } from "../../flags/help.ts";
import { positiveInteger } from "../../flags/option-values.ts";
import { flagFor } from "../../flags/selection.ts";

function seed(value: string): number {
  if (/^\d{1,9}$/.test(value)) return Number(value);
  throw new InvalidArgumentError("Give a whole number of at most nine digits.");
}

export function auditCommand(): Command {
  const {
    agents,
    harnesses,
    agentPath,
    drills,
    suites,
    concurrency,
    turnTimeout,
    sandbox,
    network,
    out,
  } = RUN_OPTIONS;
  const command = new Command("audit").description(
    "find an agent's own bugs, with no model and no key",
  );
  const shared = [
    agents,
    harnesses,
    agentPath,
    { ...drills, help: "these drills or families (default: all)" },
    { ...suites, help: "drills of your own" },
    { ...concurrency, help: "sessions at a time (default: two more than the cores, at most 8)" },
    turnTimeout,
    sandbox,
    network,
    RUN_OPTIONS.allowPorts,
    RUN_OPTIONS.plugins,
    out,
    RUN_OPTIONS.ignoreProject,
  ];
  for (const option of shared) command.addOption(flagFor(option));
  return command
    .option("--json", "print only report.json on stdout")
    .option("--baseline <file>", "fail only on what this file does not list")
    .option("--update-baseline", "write what is found to the baseline")
    .option(
      "--explore <n>",
      "run this many generated conversations, and shrink each failure",
      positiveInteger,
    )
    .option("--seed <n>", "for --explore (default: a random one, which is printed)", seed)
    .option("--cassettes <dir>", "apply the rules to these recordings, and run nothing")
    .addHelpText(
      "after",
      examples(
        "audit --agent ./my-agent.yaml",
        "audit --agent ./my-agent.yaml --baseline audit-baseline.json --update-baseline",
        "audit --agent ./my-agent.yaml --explore 50",
      ),
    )
    .action(async (options) => (await import("./action.ts")).audit(options));
}
