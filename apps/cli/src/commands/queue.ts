import { parseDuration } from "@dhelix-e2e/base/input";
import { DEFAULT_QUEUE } from "@dhelix-e2e/daemon/queue/contract";
import { Command, InvalidArgumentError } from "commander";
import { examples, RUN_ARGUMENT } from "../flags/help.ts";
import { duration, list, positiveInteger } from "../flags/option-values.ts";
import { age, plainName, redisOption, withPlacement } from "../flags/queue-options.ts";
import { withSelection } from "../flags/selection.ts";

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
    .action(async (options) => (await import("../actions/enqueue.ts")).enqueue(options));
}

export function tailCommand(): Command {
  return new Command("tail")
    .description(
      "show a run's progress from the start, and exit with its code; Ctrl-C only detaches",
    )
    .argument("<run>", RUN_ARGUMENT)
    .addOption(redisOption())
    .addHelpText("after", examples("tail last"))
    .action(async (run, options) => (await import("../actions/tail.ts")).tail(run, options));
}

export function statusCommand(): Command {
  return new Command("status")
    .description("show the newest runs and the workers, or one run's sessions")
    .argument("[run]", RUN_ARGUMENT)
    .option("--limit <n>", "how many runs to show", positiveInteger, 20)
    .option("--json", "print JSON")
    .addOption(redisOption())
    .addHelpText("after", examples("status", "status last --json"))
    .action(async (run, options) => (await import("../actions/status.ts")).status(run, options));
}

export function cancelCommand(): Command {
  return new Command("cancel")
    .description("stop a run; finished sessions keep their results")
    .argument("<run>", RUN_ARGUMENT)
    .addOption(redisOption())
    .addHelpText("after", examples("cancel last"))
    .action(async (run, options) => (await import("../actions/cancel.ts")).cancel(run, options));
}

const daemonActions = (): Promise<typeof import("../actions/daemon.ts")> =>
  import("../actions/daemon.ts");

const queueNames = (value: string, earlier?: string[]): string[] =>
  list(value, earlier).map(plainName);
const countOrOff = (value: string): number | "off" =>
  value === "off" ? value : positiveInteger(value);

function rateOrOff(value: string): { max: number; perMs: number } | "off" {
  if (value === "off") return value;
  const [, max, period = ""] = /^([1-9]\d{0,8})\/(.+)$/.exec(value) ?? [];
  const perMs = parseDuration(period) ?? parseDuration(`1${period}`);
  if (perMs === undefined) {
    throw new InvalidArgumentError('Write a count and a period, such as 10/1m, or "off".');
  }
  return { max: Number(max), perMs };
}

function lockTimeout(value: string): number {
  if (duration(value) < 2000) throw new InvalidArgumentError("The shortest is 2s.");
  return duration(value);
}

export function daemonCommand(): Command {
  const start = new Command("start")
    .description("start the worker, and a private Redis unless a shared one is named")
    .option("--foreground", "stay in this process and log to stderr, for a service manager")
    .option("--queue <names>", `the queues to serve (default: ${DEFAULT_QUEUE})`, queueNames)
    .option(
      "--concurrency <n>",
      "sessions at a time from each queue (default: what the runs ask for)",
      positiveInteger,
    )
    .option(
      "--retain <age>",
      "prune finished runs of this age (default: DHELIX_E2E_RETAIN, else never)",
      age,
    )
    .option(
      "--lock-timeout <duration>",
      "how long a silent worker keeps its sessions (default: 10s)",
      lockTimeout,
    )
    .addHelpText(
      "after",
      examples("daemon start --redis rediss://queue.example.com --queue default,flutter"),
    )
    .action(async (options) => (await daemonActions()).start(options));
  const stop = new Command("stop")
    .description("hand running sessions back to the queue, and stop")
    .addHelpText("after", examples("daemon stop"))
    .action(async (options) => (await daemonActions()).stop(options));
  const status = new Command("status")
    .description("say whether the daemon runs")
    .option("--json", "print JSON")
    .addHelpText("after", examples("daemon status --json"))
    .action(async (options) => (await daemonActions()).status(options));
  const limit = new Command("limit")
    .description("show or set a queue's limits, which hold across all its workers")
    .option("--queue <name>", "the queue", plainName, DEFAULT_QUEUE)
    .option("--concurrency <n|off>", "sessions at a time", countOrOff)
    .option("--rate <n/period|off>", "sessions started in a period", rateOrOff)
    .addHelpText("after", examples("daemon limit --concurrency 8 --rate 30/1m"))
    .action(async (options) => (await import("../actions/daemon-limit.ts")).limit(options));

  const daemon = new Command("daemon").description("start, stop and inspect this machine's worker");
  for (const command of [start, stop, status, limit]) {
    daemon.addCommand(command.addOption(redisOption()));
  }
  return daemon.addHelpText("after", examples("daemon status"));
}

const scheduleActions = (): Promise<typeof import("../actions/schedule.ts")> =>
  import("../actions/schedule.ts");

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
    .action(async (name, options) => (await scheduleActions()).add(name, options));
  const show = new Command("list")
    .description("show this machine's schedules, and how each last went")
    .option("--json", "print JSON")
    .addOption(redisOption())
    .addHelpText("after", examples("schedule list"))
    .action(async (options) => (await scheduleActions()).list(options));
  const remove = new Command("remove")
    .description("delete a schedule; its runs stay")
    .argument("<name>")
    .addOption(redisOption())
    .addHelpText("after", examples("schedule remove nightly"))
    .action(async (name, options) => (await scheduleActions()).remove(name, options));

  const schedule = new Command("schedule").description("recurring runs");
  for (const command of [add, show, remove]) schedule.addCommand(command);
  return schedule.addHelpText("after", examples(ADD_EXAMPLE));
}

export function pruneCommand(): Command {
  return new Command("prune")
    .description("delete old runs from disk and Redis; queued and running ones stay")
    .option(
      "--older-than <age>",
      "default: DHELIX_E2E_RETAIN, else 30d; with --keep alone, any age",
      age,
    )
    .option("--keep <n>", "keep this many of the newest runs, whatever their age", positiveInteger)
    .option("--dry-run", "only print the ids")
    .addOption(redisOption())
    .addHelpText("after", examples("prune --older-than 14d --keep 10"))
    .action(async (options) => (await import("../actions/prune.ts")).prune(options));
}
