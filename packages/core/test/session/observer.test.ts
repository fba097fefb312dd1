import { expect, test } from "vitest";
import { call, result, said, user } from "../../../fixtures/test/replay-support.ts";
import { connect, liveModel, sessionContext } from "./support.ts";

const PROMPTS = ["List the files.", "Count them."];
const [FIRST, SECOND] = PROMPTS.map(user);
const DONE = { items: [said("Done.")] };

function watch(...replies) {
  const context = sessionContext(PROMPTS);
  const agent = connect(liveModel(...replies), context);
  agent.beginTurn(0);
  return { ...agent, turns: context.evidence.summary.turns };
}

test("a result goes to its call, also when the agent gave the call an id of its own", async () => {
  const list = call("bash", { command: "ls" }, "a");
  const where = call("bash", { command: "pwd" }, "b");
  const { ask, turns } = watch({ items: [list, where] }, DONE);
  await ask([FIRST]);
  await ask([
    FIRST,
    list,
    { ...where, id: "own" },
    result("/workspace", "own"),
    result("a.txt", "a"),
  ]);
  expect(turns[0].toolUses).toMatchObject([
    { id: "a", result: { text: "a.txt" } },
    { id: "b", result: { text: "/workspace" } },
  ]);
});

test("a call whose result is never sent has none", async () => {
  const { ask, turns } = watch({ items: [call("bash", { command: "ls" })] }, DONE);
  await ask([FIRST]);
  await ask([FIRST, said("I give up.")]);
  expect(turns[0].toolUses.map((use) => use.result)).toEqual([undefined]);
});

test("what only a side request holds has not reached the model that does the work", async () => {
  const { ask, beginTurn, history, turns } = watch(DONE, DONE, DONE);
  await ask([FIRST]);
  beginTurn(1);
  await ask([SECOND]);
  expect(history.sentPast).toBe(false);
  await ask([FIRST, SECOND], { tools: {} });
  expect(turns[1].exchanges.map(({ side }) => side)).toEqual([false, true]);
  expect([...history.promptsSent]).toEqual([1]);
});

test("an agent that never offers tools makes no side requests", async () => {
  const { ask, turns } = watch(DONE);
  await ask([FIRST], { tools: {} });
  expect(turns[0].exchanges).toMatchObject([{ side: false, text: "Done." }]);
});

test("calls that share an id each get their own result, and none before it is sent", async () => {
  const [list, where] = ["ls", "pwd"].map((command) => call("bash", { command }, "bash:0"));
  const { ask, turns } = watch({ items: [list] }, { items: [where] }, DONE, DONE);
  const listed = [FIRST, list, result("a.txt", "bash:0")];
  await ask([FIRST]);
  await ask(listed);
  await ask(listed, { tools: {} });
  await ask([...listed, where, result("/workspace", "bash:0")]);
  expect(turns[0].toolUses.map((use) => use.result?.text)).toEqual(["a.txt", "/workspace"]);
});

test("calls of one reply that share an id are answered in their order", async () => {
  const calls = ["ls", "pwd"].map((command) => call("bash", { command }, "same"));
  const { ask, turns } = watch({ items: calls }, DONE);
  await ask([FIRST]);
  await ask([FIRST, ...calls, result("a.txt", "same"), result("/workspace", "same")]);
  expect(turns[0].toolUses.map((use) => use.result?.text)).toEqual(["a.txt", "/workspace"]);
});
