import { Command } from "commander";
import { examples, RUN_ARGUMENT } from "../../flags/help.ts";
import { list, turnNumber } from "../../flags/option-values.ts";

const SAMPLE = "recordings/context-retention/reference/scripted.json";

const actions = (): Promise<typeof import("./action.ts")> => import("./action.ts");

export function cassetteCommand(): Command {
  const command = new Command("cassette")
    .description("save, accept, read, compare and verify recordings")
    .addHelpText("after", examples("cassette save last", "cassette verify"));
  command
    .command("save")
    .description("turn the sessions of a finished run into recordings")
    .argument("<run>", RUN_ARGUMENT)
    .option("--cassettes <dir>", "default: where the run recorded, else ./recordings")
    .option("--session <ids>", "only these sessions; the start of an id will do", list)
    .option("--force", "let a session that failed replace an earlier recording")
    .option("--redis <url>", "the shared Redis that holds the run")
    .addHelpText("after", examples("cassette save last --session 003 --cassettes failures"))
    .action(async (run, options) => (await actions()).save(run, options));
  command
    .command("accept")
    .description("make a passed replay's requests the recorded ones, so that its drift is gone")
    .argument("<run>", RUN_ARGUMENT)
    .option("--session <ids>", "only these sessions; the start of an id will do", list)
    .option("--force", "also accept a replay that kept to its cassette but failed")
    .option("--redis <url>", "the shared Redis that holds the run")
    .addHelpText("after", examples("cassette accept last"))
    .action(async (run, options) => (await actions()).accept(run, options));
  command
    .command("show")
    .description("print a cassette as a conversation")
    .argument("<file>", "a cassette")
    .option("--turn <n>", "only this turn, from 0", turnNumber)
    .option("--full", "also the system prompt, the tools and all of each long text")
    .addHelpText("after", examples(`cassette show ${SAMPLE} --turn 2`))
    .action(async (file, options) => (await actions()).show(file, options));
  command
    .command("diff")
    .description("compare two cassettes, ignoring volatile values; exits 1 if they differ")
    .argument("<old>", "a cassette")
    .argument("<new>", "another")
    .addHelpText("after", examples(`cassette diff old.json ${SAMPLE}`))
    .action(async (old, fresh) => (await actions()).diff(old, fresh));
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
    .addHelpText("after", examples("cassette verify recordings --suite e2e/greeting.yaml"))
    .action(async (paths, options) => (await actions()).verify(paths, options));
  return command;
}
