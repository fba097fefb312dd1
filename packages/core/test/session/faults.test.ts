import { expect, test } from "vitest";
import { call, said, user } from "../../../fixtures/test/replay-support.ts";
import { withFaults } from "../../src/session/replies/faults.ts";
import { faultsField } from "../../src/suite/fault-schema.ts";
import { connect, liveModel, sessionContext } from "./support.ts";

const PROMPTS = ["List the files.", "Count them."];
const [FIRST, SECOND] = PROMPTS.map(user);
const TASK = "Look through the folder.";
const DONE = { items: [said("Done.")] };
const DOWN = { step: { actions: [], refuse: { status: 503, message: "Down." } } };

function struckBy(faults: object[], ...replies) {
  const context = sessionContext(PROMPTS);
  context.spec.suite.turns[0].faults = faults;
  const model = liveModel(...replies, ...Array(9).fill(DONE));
  const agent = connect(withFaults(model, context), context);
  agent.beginTurn(0);
  const statuses = (turn: number) =>
    context.evidence.summary.turns[turn].exchanges.map(({ status }) => status);
  return { ...agent, statuses };
}

test("side requests are counted by themselves, and a lasting fault ends with its turn", async () => {
  const { ask, beginTurn, statuses } = struckBy([{ ...DOWN, on: "side", at: 1, times: "forever" }]);
  const aside = () => ask([user("Name this chat.")], { tools: {} });
  await ask([FIRST]);
  for (let tries = 0; tries < 3; tries++) await aside();
  await ask([FIRST]);
  beginTurn(1);
  await aside();
  expect([statuses(0), statuses(1)]).toEqual([[200, 200, 503, 503, 200], [200]]);
});

test("a sub-agent's lasting fault spares the agent that began it, and ends with the turn", async () => {
  const delegation = { items: [call("task", { prompt: TASK })] };
  const faults = [
    { ...DOWN, on: "subagent", times: "forever" },
    { type: "server_error", at: 1 },
  ];
  const { ask, beginTurn, statuses } = struckBy(faults, delegation);
  await ask([FIRST]);
  await ask([user(TASK)]);
  await ask([user(TASK)]);
  await ask([FIRST]);
  beginTurn(1);
  await ask([user(TASK)]);
  await ask([FIRST, SECOND]);
  expect(statuses(0)).toEqual([200, 503, 503, 500, 200]);
});

test.each([
  [[{ type: "stall", step: { say: "Hi" } }], 'either "type" or "step"'],
  [
    [
      { type: "stall", times: "forever" },
      { type: "stall", at: 9 },
    ],
    "the same exchange",
  ],
  [[{ step: { say: "Hi", repeat: 2 } }], 'Use "times"'],
  [[{ step: { refuse: { status: 500 } } }], '"status" and "message", or "as"'],
  [[{ step: { say: "Hi", breakdown: "reset" } }], '"say" beside "breakdown"'],
  [[{ step: { say: "Hi", finish: "length", finishReason: "odd" } }], "only one of"],
])("%j is refused", (faults, words) => {
  expect(faultsField.safeParse(faults).error?.issues[0].message).toContain(words);
});
