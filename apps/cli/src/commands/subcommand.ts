import { InputError } from "@dhelix-e2e/base";
import { OPTION_GROUPS, RUN_OPTIONS } from "@dhelix-e2e/core";
import { DEFAULT_QUEUE, PRIORITIES } from "@dhelix-e2e/daemon/queue/contract";
import { Command, Option } from "commander";
import { plainName } from "../flags/option-values.ts";
import { flagFor } from "../flags/selection.ts";

export const RUN_ARGUMENT =
  'a run id, a unique prefix of one, a label, "last", or "last~1" for the one before';

/** A declaration imports its action only when that runs, so that `--help` stays quick. */
export type Declarations = Record<string, (command: Subcommand) => void>;

/** A command, with what several of ours declare alike. */
export class Subcommand extends Command {
  override createCommand(name?: string): Subcommand {
    return new Subcommand(name);
  }

  examples(...commands: string[]): this {
    const lines = commands.map((command) => `\n  dhelix-e2e ${command}`).join("");
    return this.addHelpText("after", `\n${commands.length > 1 ? "Examples" : "Example"}:${lines}`);
  }

  /** A flag of `run`, which may need other words here. */
  runOption(name: keyof typeof RUN_OPTIONS, help: string = RUN_OPTIONS[name].help): this {
    return this.addOption(flagFor({ ...RUN_OPTIONS[name], help }));
  }

  runOptions(...names: (keyof typeof RUN_OPTIONS)[]): this {
    for (const name of names) this.runOption(name);
    return this;
  }

  allRunOptions(): this {
    for (const [heading, options] of Object.entries(OPTION_GROUPS)) {
      this.optionsGroup(heading);
      for (const option of Object.values(options)) this.addOption(flagFor(option));
    }
    return this;
  }

  /** For a command that runs in this process. */
  loopOptions(): this {
    return this.optionsGroup("While you mend the agent:")
      .option("--failed", "only what is still failing from earlier runs of this command and agent")
      .option(
        "--watch",
        "build and run again, failures first, whenever a source or a suite changes",
      )
      .option(
        "--debug",
        "one session with no time limits: keep its HOME, show its stderr, open its ports",
      );
  }

  /** A run, with the Redis that may hold it. */
  runArgument(): this {
    return this.argument("<run>", RUN_ARGUMENT).redisOption();
  }

  redisOption(): this {
    return this.option("--redis <url>", "a shared Redis (default: DHELIX_E2E_REDIS_URL)");
  }

  placementOptions(): this {
    const help = "send it to the workers that serve this name";
    const priority = new Option("--priority <level>", "high takes the next free place");
    return this.option("--queue <name>", help, plainName, DEFAULT_QUEUE)
      .addOption(priority.choices(Object.keys(PRIORITIES)).default("normal"))
      .redisOption();
  }
}

/** Commander would keep the last value in silence. The values are not shown, since one may be a key. */
export function refuseSecondValues(command: Command): void {
  command.commands.forEach(refuseSecondValues);
  for (const option of command.options.filter(({ required, optional }) => required || optional)) {
    const given = new Set<unknown>();
    command.on(`option:${option.name()}`, (value: unknown) => {
      const collects = typeof command.getOptionValue(option.attributeName()) === "object";
      if (collects || given.add(value).size === 1) return;
      throw new InputError(`${option.long} is given twice, and takes one value.`, "Remove one.");
    });
  }
}
