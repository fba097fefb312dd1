import { Command, InvalidArgumentError } from "commander";
import { examples, RUN_ARGUMENT } from "../../flags/help.ts";
import { redisOption } from "../../flags/queue-options.ts";

function port(value: string): number {
  if (/^\d{1,5}$/.test(value) && Number(value) <= 65_535) return Number(value);
  throw new InvalidArgumentError("Give a port from 1 to 65535, or 0 for any free one.");
}

export function viewCommand(): Command {
  return new Command("view")
    .description("serve a local page of all runs: live progress, the queue, comparisons and trends")
    .argument("[run]", `the run to open first: ${RUN_ARGUMENT}`)
    .option("--port <n>", "on 127.0.0.1 (default: any free one)", port)
    .addOption(redisOption())
    .addHelpText("after", examples("view", "view last --port 8080"))
    .action(async (run, options) => (await import("./action.ts")).view(run, options));
}
