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
