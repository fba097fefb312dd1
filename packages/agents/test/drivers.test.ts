import fc from "fast-check";
import { expect, test } from "vitest";
import { readNotification } from "../src/drivers/codex-app-server.ts";
import { TurnListener } from "../src/drivers/output.ts";
import { piRpc } from "../src/drivers/pi-rpc.ts";
import { OUTPUT_PROTOCOLS } from "../src/drivers/registry.ts";
import { streamJson } from "../src/drivers/stream-json.ts";

const read = (protocol, event: object) => protocol.parse(JSON.stringify(event));
const error = (message: string) => ({ type: "error", message });

test("Claude Code's error is one although its subtype says success", () => {
  expect(
    read(streamJson, { type: "result", subtype: "success", is_error: true, result: "401" }),
  ).toEqual([error("401"), { type: "turn_end" }]);
});

test("a subagent's words are no reply", () => {
  const message = { content: [{ type: "text", text: "hi" }] };
  expect(read(streamJson, { type: "assistant", message, parent_tool_use_id: "t" })).toEqual([]);
});

test("pi's error counts only when it will not retry", () => {
  const end = { type: "agent_end", messages: [{ stopReason: "error", errorMessage: "500" }] };
  expect(read(piRpc, { ...end, willRetry: true })).toEqual([]);
  expect(read(piRpc, end)).toEqual([error("500")]);
});

function endingOfPi(...events: object[]) {
  const listener = new TurnListener({ onEvent() {} });
  listener.hear(...events.flatMap((event) => read(piRpc, event)));
  return listener.ending();
}

test("pi's turn has not failed if it compacts after a refusal and goes on", () => {
  const refused = { type: "agent_end", messages: [{ stopReason: "error", errorMessage: "400" }] };
  const compacted = { type: "compaction_end", willRetry: true };
  expect(endingOfPi(refused, compacted).problem).toBeUndefined();
  expect(endingOfPi(refused, compacted, refused).problem).toContain("400");
  expect(endingOfPi(refused, { ...compacted, willRetry: false }).problem).toContain("400");
});

test("pi tells of a reply that was cut off, and does not fail for it", () => {
  expect(endingOfPi({ type: "agent_end", messages: [{ stopReason: "length" }] })).toEqual({
    reply: "",
    notice: expect.stringContaining("output limit"),
  });
});

test("a Codex turn that did not complete is an error", () => {
  expect(readNotification("turn/completed", { turn: { status: "interrupted" } })[0]).toEqual(
    error("the turn was interrupted"),
  );
});

test("no line makes a parser throw", () => {
  const type = fc.constantFrom(
    "system",
    "assistant",
    "user",
    "result",
    "response",
    "message_end",
    "agent_end",
    "error",
  );
  const keys = ["message", "messages", "data", "result", "error", "errors", "subtype"];
  const value = fc.oneof(fc.jsonValue(), fc.constant({ toString: 1 }));
  const event = fc.record({ type, ...Object.fromEntries(keys.map((key) => [key, value])) });
  fc.assert(
    fc.property(
      fc.oneof(
        fc.string(),
        event.map((one) => JSON.stringify(one)),
      ),
      (line) => OUTPUT_PROTOCOLS.every(({ parse }) => Array.isArray(parse?.(line) ?? [])),
    ),
    { seed: 1, numRuns: 300 },
  );
});
