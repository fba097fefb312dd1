import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { setImmediate as nextLoopTurn } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { acp } from "../src/drivers/acp.ts";
import { dhelixJson } from "../src/drivers/dhelix-json.ts";
import { unsettledPiRpc } from "../src/drivers/pi-unsettled.ts";

/** A conversation whose agent is played by the test. */
function held(protocol, traffic = { isBusy: false, awaitsTyped: false }) {
  const [stdin, stdout, stderr] = [0, 1, 2].map(() => new PassThrough());
  const child = { stdin, stdout, stderr, exited: new Promise(() => undefined) };
  const sandbox = { spawn: () => child, inside: { workspace: "/workspace" } };
  const context = { sandbox, traffic: () => traffic, onEvent() {}, onRaw() {} };
  const lines = createInterface({ input: stdin })[Symbol.asyncIterator]();
  const conversation = protocol.hold(context, { command: [] });
  const turn = { ending: undefined, done: conversation.send("One.") };
  turn.done.then((ending) => Object.assign(turn, { ending }));
  async function say(...events: object[]) {
    for (const event of events) stdout.write(`${JSON.stringify(event)}\n`);
    for (let round = 0; round < 5; round++) await nextLoopTurn();
  }
  const heard = async () => JSON.parse((await lines.next()).value);
  return { conversation, turn, say, heard };
}

test("a turn outlasts the first result while the typed text is unanswered", async () => {
  const traffic = { isBusy: false, awaitsTyped: true };
  const { turn, say } = held(dhelixJson, traffic);
  await say({ type: "result", text: "First." });
  expect(turn.ending).toBeUndefined();
  traffic.awaitsTyped = false;
  await say({ type: "result", text: "Second." });
  expect(turn.ending).toEqual({ reply: "First.\nSecond." });
});

test("an agent that has lost the typed text does not hold up its turn", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const { turn, say } = held(dhelixJson, { isBusy: false, awaitsTyped: true });
  await say({ type: "result", text: "First." });
  vi.advanceTimersByTime(10_000);
  expect(await turn.done).toEqual({ reply: "First." });
});

async function acpAgent(agentCapabilities: object) {
  const agent = held(acp);
  const answer = (request, result: object) => agent.say({ jsonrpc: "2.0", id: request.id, result });
  await answer(await agent.heard(), { protocolVersion: 1, agentCapabilities });
  await answer(await agent.heard(), { sessionId: "only" });
  return { ...agent, answer, first: await agent.heard() };
}

test("an ACP agent gets a second prompt only if it announces a queue, and must answer both", async () => {
  await expect((await acpAgent({})).conversation.type("Two.")).rejects.toThrow(/does not offer/);

  const agent = await acpAgent({ _meta: { vendor: { promptQueueing: true } } });
  await agent.conversation.type("Two.");
  const second = await agent.heard();
  expect(second.params.prompt).toEqual([{ type: "text", text: "Two." }]);
  await agent.answer(agent.first, { stopReason: "end_turn" });
  expect(agent.turn.ending).toBeUndefined();
  await agent.answer(second, { stopReason: "end_turn" });
  expect((await agent.turn.done).problem).toBeUndefined();
});

test.each([
  ["retries", [{ type: "auto_retry_start" }]],
  [
    "compacts",
    [{ type: "auto_compaction_start" }, { type: "auto_compaction_end", willRetry: true }],
  ],
])("an old pi that %s after an error has neither ended nor failed", async (_, news) => {
  const { turn, say, heard } = held(unsettledPiRpc);
  const answerProbe = async () => say({ type: "response", id: (await heard()).id });
  await heard();
  await heard();
  await say(
    { type: "agent_end", messages: [{ stopReason: "error", errorMessage: "500" }] },
    ...news,
  );
  await answerProbe();
  expect(turn.ending).toBeUndefined();
  await say({ type: "agent_start" }, { type: "agent_end", messages: [{ stopReason: "stop" }] });
  await answerProbe();
  expect(turn.ending).toEqual({ reply: "" });
});
