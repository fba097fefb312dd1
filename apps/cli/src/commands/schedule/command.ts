import { Command } from "commander";
import { examples } from "../../flags/help.ts";
import { plainName, redisOption, withPlacement } from "../../flags/queue-options.ts";

const actions = (): Promise<typeof import("./action.ts")> => import("./action.ts");

const ADD_EXAMPLE = 'schedule add nightly --cron "0 2 * * *" --plan nightly.yaml';

export function scheduleCommand(): Command {
  const add = withPlacement(new Command("add"))
    .description(
      "enqueue a plan on a cron pattern, with the daemon's own key; the same name replaces",
    )
    .argument("[name]", "default: the plan's file name", plainName)
    .requiredOption("--plan <file>", "read anew each time")
    .requiredOption("--cron <pattern>", "five fields, or six with seconds first")
    .option("--timezone <name>", "such as Asia/Seoul (default: this machine's)")
    .addHelpText("after", examples(ADD_EXAMPLE))
    .action(async (name, options) => (await actions()).add(name, options));
  const list = new Command("list")
    .description("show this machine's schedules, and how each last went")
    .option("--json", "print JSON")
    .addOption(redisOption())
    .addHelpText("after", examples("schedule list"))
    .action(async (options) => (await actions()).list(options));
  const remove = new Command("remove")
    .description("delete a schedule; its runs stay")
    .argument("<name>")
    .addOption(redisOption())
    .addHelpText("after", examples("schedule remove nightly"))
    .action(async (name, options) => (await actions()).remove(name, options));

  const schedule = new Command("schedule").description("recurring runs");
  for (const command of [add, list, remove]) schedule.addCommand(command);
  return schedule.addHelpText("after", examples(ADD_EXAMPLE));
}
