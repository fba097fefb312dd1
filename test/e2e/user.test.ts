import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, eventsOf, REPO } from "../support/project.ts";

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

const verdicts = ({ sessions }) =>
  sessions.map(({ suite, verdict, message }) =>
    verdict === "passed" ? verdict : `${suite} ${verdict}: ${message}`,
  );
const actionsOf = (session) =>
  eventsOf(session).flatMap(({ type, turn, action }) =>
    type === "user_action" ? [`${action} in ${turn}`] : [],
  );

test("interrupts, kills and denials are recorded, and replay strictly", async () => {
  const project = createProject();
  const args = ["--drill", "user", "--agent", "reference", ...AT_ONCE];
  const streaming = { env: { E2E_STREAM: "1" } };
  const recorded = await project.run([...args, "--mode", "scripted", "--record"], streaming);
  expect(verdicts(recorded.report)).toEqual(Array(8).fill("passed"));
  const replayed = await project.run([...args, "--mode", "replay", "--strict"], streaming);
  expect(verdicts(replayed.report)).toEqual(Array(8).fill("passed"));
  expect(replayed.report.digest).toBe(recorded.report.digest);

  const sessions = Object.fromEntries(replayed.report.sessions.map((one) => [one.suite, one]));
  expect(actionsOf(sessions["deny-command"])).toEqual(["deny in 0", "allow in 1"]);
  expect(actionsOf(sessions["kill-tool"])).toEqual(["kill in 1"]);
  expect(eventsOf(sessions["interrupt-reply"])).toContainEqual(
    expect.objectContaining({ type: "exchange", turn: 1, finish: "incomplete", status: 200 }),
  );
});

test.each([
  ["leaves-calls-open", "interrupt-parallel,kill-tool", /tool_call|result/],
  ["carries-on", "interrupt-reply,interrupt-tool", /log\.txt differs/],
  ["crashes", "interrupt-reply", /exited with code 3/],
  ["forgets-the-turn", "interrupt-keeps-work", /MIGRATED-42-ROWS/],
  ["resumes-empty", "kill-reply", /WALNUT-41|Look up|history/],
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
  const { report } = await project.run(["--drill", "user", "--agent", "agents/none.yaml", ...AT_ONCE]);
  const others = report.sessions.filter(({ verdict }) => verdict !== "passed");
  const reason = "it has no way to resume a conversation after it is killed";
  expect(others.map(({ suite, notApplicable }) => [suite, notApplicable])).toEqual([
    ["kill-reply", reason],
    ["kill-tool", reason],
  ]);
});

test("a moment that never comes, or a permission that is never asked for, is no pass", async () => {
  const steps = [{ say: "Done." }];
  const checks = [{ type: "reply_given" }];
  const turns = [
    { prompt: "One.", interrupt: { during: "tool", once: "never.txt" }, steps, checks },
    { prompt: "Two.", permission: "deny", steps, checks },
  ];
  const project = createProject({ "suite.yaml": { id: "sample", turns } });
  const args = ["--suite", "suite.yaml", "--agent", "reference", "--mode", "scripted"];
  const { session } = await project.run(args);
  expect(session.verdict).toBe("unverified");
  expect(session.checks.map(({ message }) => message)).toEqual([
    "turn 0 ended before the user could interrupt the agent during a tool, once never.txt existed",
    "the agent asked for no permission in turn 1",
  ]);
});
