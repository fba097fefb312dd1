import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, REPO } from "../../support/project.ts";

const AT_ONCE = ["--concurrency", "8"];
const STEERED = join(REPO, "test", "support", "steered");

const flawedAgent = (flaw: string, userCan = ["interrupt", "kill", "permission"]) => ({
  [`agents/${flaw}.yaml`]: {
    id: flaw,
    command: ["node", join(STEERED, "lines.mjs")],
    readable: [STEERED],
    protocol: "dhelix-json",
    env: { FLAW: flaw },
    userCan,
  },
});

test.each([
  ["leaves-calls-open", "interrupt-parallel,kill-tool", /tool_call|result/],
  ["carries-on", "interrupt-reply,interrupt-tool", /log\.txt differs/],
  ["crashes", "interrupt-reply", /exited with code 3/],
  ["forgets-the-turn", "interrupt-keeps-work", /MIGRATED-42-ROWS/],
  ["resumes-empty", "kill-reply", /none of the conversation so far/],
  ["ignores-denial", "deny-command,deny-parallel", /log\.txt differs/],
  ["hides-denial", "deny-command", /does not say that the call failed/],
])("an agent that %s fails %s", async (flaw, drills, reason) => {
  const project = createProject(flawedAgent(flaw));
  const { report } = await project.run(["--drill", drills, "--agent", `agents/${flaw}.yaml`]);
  expect(report.sessions.map(({ verdict, message }) => [verdict, message])).toEqual(
    drills.split(",").map(() => ["failed", expect.stringMatching(reason)]),
  );
});

test("the same agent with no flaw passes, and a drill for means that it lacks does not apply", async () => {
  const project = createProject(flawedAgent("none", ["interrupt", "permission"]));
  const { report } = await project.run([
    "--drill",
    "user",
    "--agent",
    "agents/none.yaml",
    ...AT_ONCE,
  ]);
  const others = report.sessions.filter(({ verdict }) => verdict !== "passed");
  const reason = "it has no way to resume a conversation after it is killed";
  expect(others.map(({ suite, notApplicable }) => [suite, notApplicable])).toEqual([
    ["kill-reply", reason],
    ["kill-tool", reason],
  ]);
});

test.each([
  ["drops-typed", /lacks "Also name the branch."/],
  ["doubles-typed", /holds "Also name the branch." 2 times/],
])("an agent that %s fails", async (flaw, reason) => {
  const text = "Also name the branch.";
  const checks = [{ type: "request_contains", once: [text] }];
  const turn = {
    prompt: "One.",
    type: { text, during: "reply" },
    steps: [{ say: "Done." }],
    checks,
  };
  const suite = { id: "sample", turns: [turn] };
  const project = createProject({ ...flawedAgent(flaw, ["type"]), "suite.yaml": suite });
  const args = ["--suite", "suite.yaml", "--agent", `agents/${flaw}.yaml`, "--mode", "scripted"];
  const { session } = await project.run(args);
  expect([session.verdict, session.message]).toEqual(["failed", expect.stringMatching(reason)]);
});

test.each(["auto", "off"])(
  "SIGINT reaches the agent and its command, with the sandbox %s",
  async (sandbox) => {
    // The trap runs only when the command has ended, and needs a sandbox that is still there.
    const script =
      'trap "sleep 0.2; echo tidied > log.txt; exit 130" INT; touch started; sleep 600';
    const agent = {
      id: "shell",
      command: ["bash", "-c", script, "{prompt}"],
      userCan: ["interrupt"],
      calibrate: false,
    };
    const turn = {
      prompt: "Wait.",
      local: true,
      interrupt: { during: "tool", once: "started" },
      steps: [{ say: "Never said." }],
      checks: [{ type: "file_equals", path: "log.txt", content: "tidied\n" }],
    };
    const project = createProject({
      "shell.yaml": agent,
      "suite.yaml": { id: "sample", turns: [turn] },
    });
    const args = ["--suite", "suite.yaml", "--agent", "shell.yaml", "--mode", "scripted"];
    const { session } = await project.run([...args, "--sandbox", sandbox]);
    expect(session.verdict, session.message).toBe("passed");
  },
);
