// The example agents against a loopback model that knows nothing of scripts, and then in replay.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import type { ModelRequest } from "../../../packages/fixtures/src/conversation.ts";
import { createProject, eventsOf, scriptedSuite } from "../../support/project.ts";
import { type Responder, startUpstream } from "../../support/upstream.ts";
import { exampleFile, exampleOf, type InstalledAgent, pathWith, SLOW } from "./installed.ts";
import { call, holds, resultsIn, say } from "./replies.ts";

const qwen = exampleOf("qwen");
const cn = exampleOf("cn");
const aider = exampleOf("aider");
const mini = exampleOf("mini");

const PROMPTS = ["Write one in a.txt.", "Name a colour."];
const SUITE = {
  id: "sample",
  turns: PROMPTS.map((prompt) => ({ prompt })),
  checks: [{ type: "file_equals", path: "a.txt", content: "one\n" }],
};

/** Records the suite, and gives a way to replay it with an edited agent file. */
async function record(agent: InstalledAgent, respond: Responder, files = {}) {
  const file = readFileSync(exampleFile(agent.id), "utf8");
  const project = createProject({ "suite.yaml": SUITE, "agent/agent.yaml": file, ...files });
  const upstream = await startUpstream("chat_completion", respond);
  const selection = ["--agent", "agent/agent.yaml", "--suite", "suite.yaml", "--model", "local"];
  const run = (...args: string[]) =>
    project.run([...selection, ...args], { env: { PATH: pathWith(agent) } });
  const { session } = await run("--base-url", upstream.url, "--record");
  expect(session.verdict, session.message).toBe("passed");
  async function replay(edit = (text: string) => text) {
    project.write({ "agent/agent.yaml": edit(file) });
    const replayed = (await run("--mode", "replay")).session;
    expect(replayed.verdict, replayed.message).toBe("passed");
    expect(replayed.digest).toBe(session.digest);
    return replayed;
  }
  return { project, session, upstream, run, replay };
}

test.runIf(qwen)("Qwen Code's upkeep is paid for, and is not the turn's work", SLOW, async () => {
  const { session, upstream, replay } = await record(qwen, ({ items }) => {
    if (resultsIn(items).length > 0) return say("Done.");
    return call("write_file", { file_path: "/workspace/a.txt", content: "one\n" });
  });
  const exchanges = eventsOf(session).filter(({ type }) => type === "exchange");
  expect(exchanges.filter(({ side }) => !side).map(({ turn }) => turn)).toEqual([0, 0, 1]);
  const offeringTools = upstream.calls.filter(({ request }) => request.tools.length > 0);
  expect(offeringTools.length).toBeGreaterThan(3);
  // The session may end while its last request for a suggestion is under way.
  const answered = exchanges.filter(({ usage }) => usage);
  expect(answered.length).toBeGreaterThan(3);
  expect(session.usage.inputTokens).toBe(answered.length * 100);
  expect((await replay()).drift).toEqual([]);
});

test.runIf(cn)("cn's write is known by its filepath, and its next turn resumes", SLOW, async () => {
  const { session, upstream, replay } = await record(cn, ({ items }) => {
    if (resultsIn(items).length > 0) return say("Done.");
    return call("Write", { filepath: "a.txt", content: "one\n" });
  });
  const actions = eventsOf(session).flatMap((event) => event.actions ?? []);
  expect(actions).toMatchObject([{ path: "a.txt" }]);
  const { items } = upstream.calls.at(-1).request;
  expect(PROMPTS.filter((prompt) => holds(items, prompt))).toEqual(PROMPTS);
  expect((await replay()).drift).toEqual([]);
});

/** For a model that it does not know, aider sends these in the user's role and the model's. */
const REWORD_AIDER = `
from aider.coders.editblock_prompts import EditBlockPrompts as prompts
prompts.example_messages[2]["content"] = "Another example."
prompts.example_messages[3]["content"] = "Another answer."
prompts.system_reminder = "Another reminder."
`;

test.runIf(aider)("aider's rewording of its own prompts is drift", SLOW, async () => {
  const block = "a.txt\n```\n<<<<<<< SEARCH\n=======\none\n>>>>>>> REPLACE\n```\n";
  const { project, session, replay } = await record(aider, ({ items }) =>
    say(holds(items, PROMPTS[1]) ? "Blue." : block),
  );
  const changes = eventsOf(session).flatMap((event) => event.changes ?? []);
  expect(changes.map(({ path }) => path)).toEqual(["a.txt"]);
  project.write({ "agent/sitecustomize.py": REWORD_AIDER });
  const { drift } = await replay((file) => file.replace("env:\n", '$&  PYTHONPATH: "{dir}"\n'));
  for (const added of ["Another example.", "Another answer.", "Another reminder."]) {
    expect(JSON.stringify(drift)).toContain(added);
  }
});

const submittingAfter =
  (command: string) =>
  ({ items }: ModelRequest) =>
    call("bash", {
      command:
        resultsIn(items).length === 0 ? command : "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT",
    });

test.runIf(mini)("mini-swe-agent on another kernel is drift", SLOW, async () => {
  const { replay } = await record(mini, submittingAfter("echo one > a.txt"));
  const onOldKernel = (file: string) =>
    `${file}readable: [${dirname(dirname(mini.executable))}]\n`.replace(
      "command: [mini,",
      "command: [setarch, --uname-2.6, mini,",
    );
  expect(JSON.stringify((await replay(onOldKernel)).drift)).toContain("2.6.");
});

test.runIf(mini)("mini-swe-agent diverges when a command is no longer found", SLOW, async () => {
  const turns = [{ prompt: "Run check.sh." }];
  const checks = [{ type: "last_run_succeeded", command: "check" }];
  const { project, run } = await record(mini, submittingAfter("sh check.sh"), {
    "suite.yaml": { id: "sample", fixture: "./start", turns, checks },
    "start/check.sh": "true",
  });
  project.write({ "start/check.sh": "exit 127" });
  const { session } = await run("--mode", "replay");
  expect(session.message).toContain("bash succeeded when recorded, but failed");
});

test.runIf(mini)("a script that cannot end mini-swe-agent's turn says so", SLOW, async () => {
  const file = readFileSync(exampleFile("mini"), "utf8").replace(/^endTurn:.*\n/m, "");
  const steps = [{ run: "echo probe" }, { say: "Done." }];
  const suite = scriptedSuite([{ steps }], { checks: [{ type: "protocol_tool_call" }] });
  const project = createProject({ ...suite, "agent/agent.yaml": file });
  const args = ["--agent", "agent/agent.yaml", "--suite", "suite.yaml", "--mode", "scripted"];
  const { session } = await project.run(args, { env: { PATH: pathWith(mini) } });
  expect(session.verdict).toBe("errored");
  expect(session.message).toContain("endTurn");
});
