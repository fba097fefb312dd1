import { Option } from "commander";
import { list, port, positiveInteger, turnNumber } from "../flags/option-values.ts";
import type { Declarations } from "./subcommand.ts";

const SAMPLE = "recordings/context-retention/reference/scripted.json";

const cassetteActions = () => import("../actions/cassette.ts");

export const SUITE_COMMANDS: Declarations = {
  init: (command) =>
    command
      .description("write a starter suite or, with --agent, connect an agent by its command")
      .argument("<name>", "the new folder; its name becomes the id")
      .argument("[command...]", "with --agent, after --: the command that starts the agent")
      .option("--agent", "write a commented agent file in place of a suite")
      .examples("init my-suite", "init --agent my-agent -- node agent.mjs")
      .action(async (name, words, options) =>
        (await import("../actions/init.ts")).init(name, words, options),
      ),

  lint: (command) =>
    command
      .description(
        "validate a suite, run its script, and name the checks that an idle model passes",
      )
      .argument("<suite>", "a suite file, its folder, or a built-in id")
      .option(
        "--agent <id|file>",
        "the agent to try it with (default: reference, or one that the suite is for)",
      )
      .runOption("agentPath")
      .runOption("sandbox", "as for run")
      .option(
        "--mutate",
        "plant faults in the script's solution, and name those that the checks miss",
      )
      .runOption("plugins")
      .option("--faults <n>", "the most faults that --mutate plants", positiveInteger, 200)
      .option("--strict", "exit 1 for a weak check, or for a planted fault that is missed")
      .examples("lint my-suite/suite.yaml")
      .action(async (suite, options) => (await import("../actions/lint.ts")).lint(suite, options)),

  validate: (command) =>
    command
      .description("grade an existing project, without changing it")
      .argument("<dir>", "the project's folder")
      .option("--stack <id>", "the built-in stack to grade it as")
      .addOption(
        new Option("--suite <id|file>", "any suite, whose final checks are used").conflicts(
          "stack",
        ),
      )
      .runOption("mutation", "also plant seeded faults, and report how many the tests catch")
      .runOption("allowUnverified", "grade the rest, and exit 0, although a toolchain is missing")
      .runOption("commandTimeout", "for each build or test command (default: the suite's)")
      .runOption("sandbox", "off lets the project's build run unconfined")
      .runOption("allowPorts")
      .runOption("network", "default: the suite's")
      .runOption("browser")
      .runOption("image", "run the checks in this OCI image")
      .runOption("plugins")
      .option("--json", "print JSON")
      .examples("validate ../task-board --stack springboot-react")
      .action(async (dir, flags) => (await import("../actions/validate.ts")).validate(dir, flags)),

  serve: (command) =>
    command
      .description("be the model for your own tests, and report what a provider would refuse")
      .argument(
        "[command...]",
        "after --: runs with the base URLs and keys set, and its end ends the server",
      )
      .option(
        "--script <file>",
        'a script, which each conversation plays from its start (default: reply "OK")',
      )
      .addOption(
        new Option(
          "--base-url <url>",
          "pass each request on to this mock or service, with the client's own key",
        ).conflicts("script"),
      )
      .option("--cassette <file>", "replay this recording")
      .option("--record", "write the cassette in place of replaying it")
      .option("--strict", "let drift fail a replay")
      .option(
        "--profile <vendor>",
        "also apply this vendor's own demands, such as deepseek's or mistral's",
      )
      .option("--port <n>", "on 127.0.0.1 (default: any free one)", port)
      .option("--json", "print the findings last, as one line of JSON")
      .examples(
        "serve --script script.yaml -- cargo test",
        "serve --base-url http://127.0.0.1:4010/v1 -- pytest",
      )
      .action(async (words, flags) => (await import("../actions/serve.ts")).serve(words, flags)),

  list: (command) =>
    command
      .description("show the suites, drills, laws, agents and cassettes, or one in full")
      .argument("[name]", "a suite, drill or law: shows what it does and checks")
      .runOption("cassettes")
      .option("--json", "print JSON")
      .examples("list --json", "list command-fails")
      .action(async (name, options) => (await import("../actions/list.ts")).list(name, options)),

  cassette(command) {
    command
      .description("save, accept, read, compare and verify recordings")
      .examples("cassette save last", "cassette verify");
    command
      .command("save")
      .description("turn the sessions of a finished run into recordings")
      .runArgument()
      .option("--cassettes <dir>", "default: where the run recorded, else ./recordings")
      .option("--session <ids>", "only these sessions; the start of an id will do", list)
      .option("--force", "let a session that failed replace an earlier recording")
      .examples("cassette save last --session 003 --cassettes failures")
      .action(async (run, options) => (await cassetteActions()).save(run, options));
    command
      .command("accept")
      .description("make a passed replay's requests the recorded ones, so that its drift is gone")
      .runArgument()
      .option("--session <ids>", "only these sessions; the start of an id will do", list)
      .option("--force", "also accept a replay that kept to its cassette but failed")
      .examples("cassette accept last")
      .action(async (run, options) => (await cassetteActions()).accept(run, options));
    command
      .command("show")
      .description("print a cassette as a conversation")
      .argument("<file>", "a cassette")
      .option("--turn <n>", "only this turn, from 0", turnNumber)
      .option("--full", "also the system prompt, the tools and all of each long text")
      .examples(`cassette show ${SAMPLE} --turn 2`)
      .action(async (file, options) => (await cassetteActions()).show(file, options));
    command
      .command("diff")
      .description("compare two cassettes, ignoring volatile values; exits 1 if they differ")
      .argument("<old>", "a cassette")
      .argument("<new>", "another")
      .examples(`cassette diff old.json ${SAMPLE}`)
      .action(async (old, fresh) => (await cassetteActions()).diff(old, fresh));
    command
      .command("verify")
      .description(
        "look for damage, secrets and cassettes that no longer fit their suite; exits 1 on any",
      )
      .argument(
        "[paths...]",
        "cassettes or folders of them (default: ./recordings, else the shipped ones)",
      )
      .option("--cassettes <dir>", "a folder of cassettes")
      .option("--suite <files>", "your own suites, to compare their cassettes with", list)
      .examples("cassette verify recordings --suite e2e/greeting.yaml")
      .action(async (paths, options) => (await cassetteActions()).verify(paths, options));
  },
};
