import { expect, test } from "vitest";
import { KNOWN_FORMS } from "../../../agents/src/dialects/known.ts";
import { BackgroundReader } from "../../../fixtures/src/conversation/background.ts";
import {
  call,
  recorder,
  replayer,
  result,
  said,
  user,
} from "../../../fixtures/test/replay-support.ts";
import { connect, liveModel, sessionContext } from "./support.ts";

const PROMPT = user("Run the test.");
const START = call("bash", { command: "npm test" }, "a");
const poll = (id: number) => call("bash", { session_id: id }, "b");
const running = (id: number) =>
  `Wall time: 0.5 seconds\nProcess running with session ID ${id}\nOutput:\n`;
const exited = (code: number) =>
  `Wall time: 0.5 seconds\nProcess exited with code ${code}\nOutput:\nover`;

test.each([
  [exited(0), { failed: false, running: false }],
  [exited(1), { failed: true, running: false }],
  [running(41234), { failed: true, running: true }],
])("a command's outcome is what its poll says: %j", async (answer, outcome) => {
  const context = sessionContext([PROMPT.text]);
  const model = liveModel({ items: [START] }, { items: [poll(41234)] }, { items: [said("Done.")] });
  const { ask, beginTurn } = connect(model, context);
  const started = [PROMPT, START, result(running(41234), "a")];
  beginTurn(0);
  await ask([PROMPT]);
  await ask(started);
  await ask([...started, poll(41234), result(answer, "b")]);
  const [command, asking] = context.evidence.summary.turns[0].toolUses;
  expect(command.result).toMatchObject(outcome);
  expect(asking.result.running).toBeUndefined();
});

test("upkeep is no work of the turn, though it offers tools and calls them", async () => {
  const context = sessionContext([PROMPT.text]);
  const { ask, beginTurn, observer } = connect(
    liveModel({ items: [said("Done.")] }, { items: [START] }),
    context,
  );
  beginTurn(0);
  await ask([PROMPT]);
  await ask([PROMPT, said("Done."), user("You are the memory extraction subagent.")]);
  expect(observer.requests).toBe(1);
  expect(context.evidence.summary.turns[0]).toMatchObject({
    exchanges: [{ side: false }, { side: true, purpose: "upkeep" }],
    toolUses: [],
  });
});

test("a replay needs the end of a command to be the same, and to reach the model", async () => {
  const asks = (id: number, last: string) => {
    const items = [PROMPT, START, result(running(id), "a"), poll(id), result(last, "b")];
    return [1, 3, 5].map((length) => ({ items: items.slice(0, length) }));
  };
  const recording = recorder();
  recording.beginTurn(PROMPT.text);
  const replies = [START, poll(41234), said("Done.")];
  for (const [at, ask] of asks(41234, exited(0)).entries()) await recording.ask(ask, [replies[at]]);
  async function replayEnding(last: string) {
    const replay = replayer(recording.cassette(), { strict: true });
    replay.beginTurn(PROMPT.text);
    for (const ask of asks(777, last)) await replay.ask(ask);
    replay.player.endSession();
  }
  await replayEnding(exited(0).replace("over", "nearly\nover"));
  await expect(replayEnding(exited(2))).rejects.toThrow("succeeded when recorded, but failed");
  await expect(replayEnding(running(777))).rejects.toThrow("never heard of its end");
});

test("only the agent's own words say that work is running or has ended", () => {
  const reader = new BackgroundReader(KNOWN_FORMS.background);
  const startedTask = (text) => reader.tasksIn([START, result(text, "a")])[0]?.id;
  const outcomeAfter = (...items) =>
    reader.tasksIn([START, result(running(5), "a"), ...items])[0].outcome;
  const polledOutcome = (text) => outcomeAfter(poll(5), result(text, "b"));
  const notifiedOutcome = (status, summary) =>
    outcomeAfter(
      user(
        `<task-notification>\n<task-id>5</task-id>\n<status>${status}</status>\n<summary>${summary}</summary>\n</task-notification>`,
      ),
    );
  expect(notifiedOutcome("completed", "Done")).toBe("succeeded");
  expect(startedTask("Background process started (tests).\nProcess ID: bg-1\nPID: 7")).toBe("bg-1");
  expect(startedTask("Command is running in background. PID: 12. Initial output:")).toBe("12");
  expect(startedTask(`$ cat log\n${running(5)}`)).toBeUndefined();
  expect(polledOutcome("Process bg-1 (PID 7)\nStatus: exited (code 3)")).toBe("failed");
  expect(polledOutcome(`${running(5)}Process exited with code 0`)).toBeUndefined();
  expect(notifiedOutcome("completed", 'Background command "a" completed (exit code 1)')).toBe(
    "failed",
  );
  expect(notifiedOutcome("killed", "")).toBe("stopped");
});
