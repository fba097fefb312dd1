import { DEFAULT_QUEUE } from "@dhelix-e2e/daemon/queue/contract";
import {
  age,
  countOrOff,
  lockTimeout,
  plainName,
  positiveInteger,
  queueNames,
  rateOrOff,
} from "../flags/option-values.ts";
import type { Declarations } from "./subcommand.ts";

const DOCTOR_HELP = `
With no flag, it lists what this machine, each stack and each agent lacks.
With --stack or --image, it looks at those stacks, and exits 2 unless they can be graded in full.
With --agent, it calibrates that agent with no model, shows what it found, and exits 2 if anything is wrong.
With any other flag of a run, it makes one small live tool call for each agent and model, and exits 2 if one fails.`;

const SCHEDULE_EXAMPLE = 'schedule add nightly --cron "0 2 * * *" --plan nightly.yaml';

const daemonActions = () => import("../actions/daemon.ts");
const scheduleActions = () => import("../actions/schedule.ts");

export const MACHINE_COMMANDS: Declarations = {
  doctor: (command) =>
    command
      .description("show what would stop a run, and how to mend it")
      .option("--json", "print JSON")
      .option("--write", "with --agent FILE: add what was found to the file")
      .allRunOptions()
      .addHelpText("after", DOCTOR_HELP)
      .examples(
        "doctor",
        "doctor --stack flutter-webview",
        "doctor --agent my-agent/agent.yaml",
        "doctor --plan nightly.yaml",
      )
      .action(async (options) => (await import("../actions/doctor.ts")).doctor(options)),

  warm: (command) =>
    command
      .description("fill the shared package caches now, so that a scripted stack needs no network")
      .runOptions("stacks", "suites")
      .runOption("image", "fill them for sessions in this OCI image")
      .runOption("sandbox")
      .examples("warm --stack flutter-webview", "warm --stack all")
      .action(async (options) => (await import("../actions/warm.ts")).warm(options)),

  daemon(command) {
    command.description("start, stop and inspect this machine's worker").examples("daemon status");
    command
      .command("start")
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
      .redisOption()
      .examples("daemon start --redis rediss://queue.example.com --queue default,flutter")
      .action(async (options) => (await daemonActions()).start(options));
    command
      .command("stop")
      .description("hand running sessions back to the queue, and stop")
      .redisOption()
      .examples("daemon stop")
      .action(async (options) => (await daemonActions()).stop(options));
    command
      .command("status")
      .description("say whether the daemon runs")
      .option("--json", "print JSON")
      .redisOption()
      .examples("daemon status --json")
      .action(async (options) => (await daemonActions()).status(options));
    command
      .command("limit")
      .description("show or set a queue's limits, which hold across all its workers")
      .option("--queue <name>", "the queue", plainName, DEFAULT_QUEUE)
      .option("--concurrency <n|off>", "sessions at a time", countOrOff)
      .option("--rate <n/period|off>", "sessions started in a period", rateOrOff)
      .redisOption()
      .examples("daemon limit --concurrency 8 --rate 30/1m")
      .action(async (options) => (await daemonActions()).limit(options));
  },

  schedule(command) {
    command.description("recurring runs").examples(SCHEDULE_EXAMPLE);
    command
      .command("add")
      .description(
        "enqueue a plan on a cron pattern, with the daemon's own key, and compare each run with the last good one; the same name replaces",
      )
      .argument("[name]", "default: the plan's file name", plainName)
      .placementOptions()
      .requiredOption("--plan <file>", "read anew each time")
      .requiredOption("--cron <pattern>", "five fields, or six with seconds first")
      .option("--timezone <name>", "such as Asia/Seoul (default: this machine's)")
      .option(
        "--fetch <remote/branch>",
        "fetch this branch, such as origin/main, and run it in place of your checkout",
      )
      .option("--build <command>", "build the agent with this, in place of the plan's build")
      .option(
        "--reports <dir>",
        "keep each night's reports here, for good (default: the state folder)",
      )
      .option(
        "--notify <command>",
        "run this after each night, with the result in DHELIX_E2E_NIGHT_* variables",
      )
      .examples(SCHEDULE_EXAMPLE)
      .action(async (name, options) => (await scheduleActions()).add(name, options));
    command
      .command("fire")
      .description("begin a night of this schedule now, in the daemon")
      .argument("<name>")
      .redisOption()
      .examples("schedule fire nightly")
      .action(async (name, options) => (await scheduleActions()).fire(name, options));
    command
      .command("tend <half> <folder>", { hidden: true })
      .action(async (half, folder) => (await scheduleActions()).tend(half, folder));
    command
      .command("list")
      .description("show this machine's schedules, and how each last went")
      .option("--json", "print JSON")
      .redisOption()
      .examples("schedule list")
      .action(async (options) => (await scheduleActions()).list(options));
    command
      .command("remove")
      .description("delete a schedule; its runs stay")
      .argument("<name>")
      .redisOption()
      .examples("schedule remove nightly")
      .action(async (name, options) => (await scheduleActions()).remove(name, options));
  },

  prune: (command) =>
    command
      .description("delete old runs from disk and Redis; queued and running ones stay")
      .option(
        "--older-than <age>",
        "default: DHELIX_E2E_RETAIN, else 30d; with --keep alone, any age",
        age,
      )
      .option(
        "--keep <n>",
        "keep this many of the newest runs, whatever their age",
        positiveInteger,
      )
      .option("--dry-run", "only print the ids")
      .redisOption()
      .examples("prune --older-than 14d --keep 10")
      .action(async (options) => (await import("../actions/prune.ts")).prune(options)),
};
