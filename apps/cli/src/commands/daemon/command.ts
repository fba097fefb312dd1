import { parseDuration } from "@dhelix-e2e/base/input/duration";
import { DEFAULT_QUEUE } from "@dhelix-e2e/daemon/queue/contract";
import { Command, InvalidArgumentError } from "commander";
import { examples } from "../../flags/help.ts";
import { duration, list, positiveInteger } from "../../flags/option-values.ts";
import { age, plainName, redisOption } from "../../flags/queue-options.ts";

const actions = (): Promise<typeof import("./action.ts")> => import("./action.ts");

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
    .action(async (options) => (await actions()).start(options));
  const stop = new Command("stop")
    .description("hand running sessions back to the queue, and stop")
    .addHelpText("after", examples("daemon stop"))
    .action(async (options) => (await actions()).stop(options));
  const status = new Command("status")
    .description("say whether the daemon runs")
    .option("--json", "print JSON")
    .addHelpText("after", examples("daemon status --json"))
    .action(async (options) => (await actions()).status(options));
  const limit = new Command("limit")
    .description("show or set a queue's limits, which hold across all its workers")
    .option("--queue <name>", "the queue", plainName, DEFAULT_QUEUE)
    .option("--concurrency <n|off>", "sessions at a time", countOrOff)
    .option("--rate <n/period|off>", "sessions started in a period", rateOrOff)
    .addHelpText("after", examples("daemon limit --concurrency 8 --rate 30/1m"))
    .action(async (options) => (await import("./limit.ts")).limit(options));

  const daemon = new Command("daemon").description("start, stop and inspect this machine's worker");
  for (const command of [start, stop, status, limit]) {
    daemon.addCommand(command.addOption(redisOption()));
  }
  return daemon.addHelpText("after", examples("daemon status"));
}
