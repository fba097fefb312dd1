import { expect, test } from "vitest";
import { updateReader } from "../src/drivers/acp-session.ts";
import { readNotification } from "../src/drivers/codex-app-server.ts";
import { piRpc } from "../src/drivers/pi-rpc.ts";
import { streamJson } from "../src/drivers/stream-json.ts";

const countsIn = (events) => events.flatMap(({ usage }) => usage ?? []);
const read = (protocol, event: object) => countsIn(protocol.parse(JSON.stringify(event)));
const ofClaude = (usage) => read(streamJson, { type: "result", subtype: "success", usage });
const ofPi = (usage, role = "assistant") =>
  read(piRpc, { type: "message_end", message: { role, content: [], usage } });
const ofCodex = (tokenUsage) =>
  countsIn(readNotification("thread/tokenUsage/updated", { tokenUsage }));
const ofAcp = (used) =>
  countsIn(updateReader()({ sessionUpdate: "usage_update", used, size: 9000 }));

test("stream-json counts what the cache read and wrote beside its input", () => {
  const plain = { input_tokens: 1000, output_tokens: 1 };
  const cache = { cache_read_input_tokens: 200, cache_creation_input_tokens: 30 };
  expect(ofClaude(plain)).toEqual([{ total: 1001 }]);
  expect(ofClaude({ ...plain, ...cache })).toEqual([{ total: 1231 }]);
  expect(ofClaude({ ...plain, cache_read_input_tokens: null })).toEqual([{ total: 1001 }]);
});

test("pi counts the cache beside its input, and only for the model's messages", () => {
  const usage = { input: 1000, output: 1, cacheRead: 200, cacheWrite: 30, totalTokens: 1231 };
  expect(ofPi(usage)).toEqual([{ total: 1231 }]);
  expect(ofPi(undefined, "user")).toEqual([]);
});

test("Codex counts the cache within its input, and reasoning within its output", () => {
  const within = { cachedInputTokens: 200, reasoningOutputTokens: 5 };
  const counts = { totalTokens: 1030, inputTokens: 1000, outputTokens: 30, ...within };
  expect(ofCodex({ total: counts, last: counts })).toEqual([{ total: 1030 }]);
});

test("ACP gives the fill of the window, and not its size", () => {
  expect(ofAcp(1200)).toEqual([{ context: 1200 }]);
  expect(ofAcp(0)).toEqual([{ context: 0 }]);
});

test.each([undefined, null, {}, "many"])("%j is no count", (usage) => {
  expect([ofClaude, ofPi, ofCodex].flatMap((reader) => reader(usage))).toEqual([]);
});
