import { expect, test } from "vitest";
import { call, result, said, user } from "../../../fixtures/test/replay-support.ts";
import { HistoryWatch } from "../../src/session/history.ts";

const PROMPTS = ["Run the tests.", "Fix the bug. Run the tests."];
const [FIRST, SECOND] = PROMPTS.map(user);
const RUN = call("bash", { command: "npm test" }, "a");
const OUTPUT = result("FAILED: totalUnits adds every item", "a");
const ANSWER = said("One of them fails in totalUnits.");
const SUMMARY = "The user wants green tests, and totalUnits is wrong.";

/** What the second turn is found to have lost, when its request holds `items`. */
function lostFrom(items, aside?) {
  const watch = new HistoryWatch({ turns: PROMPTS.map((prompt) => ({ prompt })) });
  const see = (turn, sent, replied, side = false) =>
    watch.see({ turn, side, request: { items: sent }, reply: { items: replied, finish: "stop" } });
  see(0, [FIRST], [RUN]);
  see(0, [user("You are a helper."), RUN, result("of a sub-agent", "b")], [said("Helped.")]);
  see(0, [FIRST, RUN, OUTPUT], [ANSWER]);
  if (aside)
    see(1, [FIRST, RUN, OUTPUT, ANSWER, user("Sum this up.")], [said(SUMMARY)], aside.side);
  see(1, items, [said("Fixed.")]);
  return watch.of(1).lost.map(({ what }) => what);
}

const ALL = ["prompt", "tool result", "reply"];

test.each([
  ["keeps everything", [FIRST, RUN, OUTPUT, ANSWER, SECOND], undefined, []],
  ["has no memory", [SECOND], undefined, ALL],
  ["keeps only the prompts", [FIRST, SECOND], undefined, ["tool result", "reply"]],
  ["drops the tool calls", [FIRST, ANSWER, SECOND], undefined, ["tool result"]],
  ["empties a result", [FIRST, RUN, result("", "a"), ANSWER, SECOND], undefined, ["tool result"]],
  ["prunes a result", [FIRST, RUN, result("(cut)", "a"), ANSWER, SECOND], undefined, []],
  [
    "sends it all as one text",
    [user([FIRST, OUTPUT, ANSWER, SECOND].map(({ text }) => text).join("\n"))],
    undefined,
    [],
  ],
  ["compacts beside the conversation", [user(`So far: ${SUMMARY}`), SECOND], { side: true }, []],
  ["compacts with its tools on offer", [said(SUMMARY), SECOND], { side: false }, []],
  ["asks for a summary and drops it", [SECOND], { side: true }, ALL],
  [
    "writes its own summary",
    [user("Summary: ran the tests; totalUnits failed."), SECOND],
    undefined,
    [],
  ],
  [
    "shares only common words with what is gone",
    [user("[Compacted] Run on with the work, one step at a time, for all of them."), SECOND],
    undefined,
    ALL,
  ],
  ["only says that it compacted", [user("[history compacted]"), SECOND], undefined, ALL],
])("an agent that %s", (_, items, aside, lost) => {
  expect(lostFrom(items, aside)).toEqual(lost);
});
