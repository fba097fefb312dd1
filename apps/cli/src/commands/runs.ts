import { positiveInteger, seed } from "../flags/option-values.ts";
import { type Declarations, RUN_ARGUMENT } from "./subcommand.ts";

export const RUN_COMMANDS: Declarations = {
  run: (command) =>
    command
      .description("run sessions in this process, with no daemon and no Redis")
      .allRunOptions()
      .option("--json", "print only report.json on stdout")
      .loopOptions()
      .examples(
        "run --scenario context-retention --agent reference --mode replay",
        "run --suite ./my-suite.yaml --agent-path ../dhelix --record",
      )
      .action(async (options) => {
        (await import("../actions/head-start.ts")).headStart(options);
        await (await import("../actions/run.ts")).run(options);
      }),

  audit: (command) =>
    command
      .description("find an agent's own bugs, with no model and no key")
      .runOptions("agents", "harnesses", "agentPath", "build", "env", "agentArgs")
      .runOption("drills", "only these drills or families")
      .option("--law <ids>", "only these laws, subjects or cases", (text) => text.split(","))
      .option("--quick", "only the most telling cases")
      .option("--deep", "many more cases, with a new seed, and the slow ones too")
      .runOption("suites", "drills of your own")
      .runOption("concurrency", "sessions at a time (default: two more than the cores, at most 8)")
      .runOptions(
        "turnTimeout",
        "sandbox",
        "network",
        "allowPorts",
        "plugins",
        "label",
        "out",
        "ignoreProject",
      )
      .option("--json", "print only report.json on stdout")
      .option("--baseline <file>", "fail only on what this file does not list")
      .option("--update-baseline", "write what is found to the baseline")
      .option(
        "--explore <n>",
        "run this many sessions of new cases, and nothing else",
        positiveInteger,
      )
      .option(
        "--seed <n>",
        "for --deep and --explore (default: a random one, which is printed)",
        seed,
      )
      .option("--run <run>", "list the bugs of an audit that has ended, such as a queued one")
      .option("--cassettes <dir>", "apply the rules to these recordings, and run nothing")
      .loopOptions()
      .examples(
        "audit --agent ./my-agent.yaml",
        'audit --agent ./my-agent.yaml --build "npm run build" --failed --watch',
        "audit --agent ./my-agent.yaml --baseline audit-baseline.json --update-baseline",
        "audit --agent ./my-agent.yaml --law edit,faults",
      )
      .action(async (options) => (await import("../actions/audit.ts")).audit(options)),

  enqueue: (command) =>
    command
      .description("queue a run for the daemon, and print its id")
      .allRunOptions()
      .optionsGroup("Queue:")
      .placementOptions()
      .option("--audit", "queue a deep audit of the agents")
      .option("--quick", "with --audit: queue a quick one instead")
      .option("--follow", "then act as tail")
      .option("--no-start", "never start a daemon on this machine")
      .examples(
        "enqueue --scenario context-retention --agent reference --mode replay --follow",
        "enqueue --plan nightly.yaml --priority low",
      )
      .action(async (options) => (await import("../actions/enqueue.ts")).enqueue(options)),

  tail: (command) =>
    command
      .description(
        "show a run's progress from the start, and exit with its code; Ctrl-C only detaches",
      )
      .runArgument()
      .examples("tail last")
      .action(async (run, options) => (await import("../actions/tail.ts")).tail(run, options)),

  status: (command) =>
    command
      .description("show the newest runs and the workers, or one run's sessions")
      .argument("[run]", RUN_ARGUMENT)
      .option("--limit <n>", "how many runs to show", positiveInteger, 20)
      .option("--json", "print JSON")
      .redisOption()
      .examples("status", "status last --json")
      .action(async (run, options) => (await import("../actions/status.ts")).status(run, options)),

  cancel: (command) =>
    command
      .description("stop a run; finished sessions keep their results")
      .runArgument()
      .examples("cancel last")
      .action(async (run, options) => (await import("../actions/cancel.ts")).cancel(run, options)),

  resume: (command) =>
    command
      .description("go on with the sessions that have no result, using this shell's key")
      .runArgument()
      .option("--follow", "then act as tail; a run made by `run` is always followed")
      .option("--json", "for a run made by `run`, print only report.json on stdout")
      .option(
        "--base-url <url>",
        "where to find a key that the run had in its URL (default: OPENAI_BASE_URL)",
      )
      .option("--errored", "also run the errored sessions again, from their journals")
      .option("--repeat <n>", "add repeats, up to this many in all", positiveInteger)
      .optionsGroup("A new budget, which counts what the run has spent:")
      .runOptions("sessionTokens", "sessionCost", "runTokens", "runCost")
      .examples("resume last --follow", "resume last --errored --run-cost 60")
      .action(async (run, options) => (await import("../actions/resume.ts")).resume(run, options)),
};
