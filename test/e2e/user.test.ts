import { expect, test } from "vitest";
import { createProject, eventsOf } from "../support/project.ts";

const AT_ONCE = ["--concurrency", "8"];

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

test("restarts and typed prompts lose nothing, and replay strictly", async () => {
  const typed = ["Also name the branch.", "And note the tag."];
  const intact = { type: "history_intact" };
  const checks = [intact, { type: "request_contains", once: typed }];
  const run = "touch started; until [ -e ~/.user-typed ]; do sleep 0.1; done";
  const turns = [
    {
      prompt: "Run the job.",
      type: { text: typed[0], during: "tool", once: "started" },
      steps: [{ run }, { say: "It has run." }],
    },
    {
      prompt: "Describe it.",
      restart: "exit",
      type: { text: typed[1], during: "reply" },
      steps: [{ say: "It is slow." }],
      checks,
    },
    { prompt: "Go on.", restart: "torn", steps: [{ say: "I will." }], checks },
    { prompt: "Stop.", restart: "kill", steps: [{ say: "I have." }], checks },
  ];
  const project = createProject({ "suite.yaml": { id: "sample", turns } });
  const args = ["--suite", "suite.yaml", "--agent", "reference"];
  await project.run([...args, "--mode", "scripted", "--record"]);
  const { report, session } = await project.run([...args, "--mode", "replay", "--strict"]);
  expect(verdicts(report)).toEqual(["passed"]);
  expect(actionsOf(session).join(", ")).toBe(
    "type in 0, restart in 1, type in 1, restart in 2, tear in 2, restart in 3",
  );
});
