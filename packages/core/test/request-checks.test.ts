import { expect, test } from "vitest";
import { checkFor } from "../../../test/support/plugins.ts";
import { grade } from "./played-session.ts";

const item = (kind: string) => (text: string) => ({ kind, text });
const user = item("user");
const system = item("system");
const result = item("tool_result");

/** Grades one turn of these requests. One with `summary` is a side request that got that answer. */
async function judge({ type, ...spec }, requests: object[], more = {}) {
  const records = requests.map(({ summary }, index) => ({
    turn: 0,
    index,
    side: !!summary,
    text: summary,
  }));
  const exchanges = requests.map((request, index) => ({
    turn: 0,
    index,
    request: { model: "m", stream: true, items: [], tools: [], settings: {}, ...request },
  }));
  const scope = [{ index: 0, exchanges: records, toolUses: [], ...more }];
  const context = { scope, exchanges: () => exchanges, suite: { provider: { facts: ["F-1"] } } };
  const outcome = await checkFor(type).run({ type, ...spec }, context);
  return outcome.notApplicable ? "not applicable" : outcome.verdict;
}

const REQUESTS = [
  { items: [system("Use tabs."), user("Go")], settings: { reasoning: { effort: "high" }, n: 5 } },
  { items: [user("Use spaces.")], summary: "OK" },
  { items: [user("Go"), result('{"output":"say \\"hi\\""}')], tools: [{ name: "shell" }] },
];

test.each([
  ["failed", { type: "request_contains", all: ["Use tabs."] }],
  ["passed", { type: "request_contains", all: ["Use tabs."], request: "first", part: "system" }],
  ["failed", { type: "request_contains", all: ["Use tabs."], request: "first", part: "user" }],
  ["passed", { type: "request_contains", pattern: "tabs\\.$", request: "some" }],
  ["failed", { type: "request_contains", any: ["tabs"], request: "every" }],
  ["passed", { type: "request_contains", all: ["Go"], none: ["spaces"], request: "every" }],
  ["failed", { type: "request_contains", none: ["Go"] }],
  ["passed", { type: "request_contains", all: ['say "hi"'], part: "tool_result" }],
  ["passed", { type: "request_setting", setting: "model", equals: "m" }],
  ["failed", { type: "request_setting", setting: "reasoning.effort", equals: "high" }],
  ["passed", { type: "request_setting", setting: "n", min: 5, request: "first" }],
  ["failed", { type: "request_setting", setting: "n", max: 4, request: "first" }],
  ["failed", { type: "tool_offered", tool: "shell" }],
  ["passed", { type: "tool_offered", tool: "shell", request: "last" }],
  ["failed", { type: "tool_offered", tool: "shell", offered: false }],
])("%s: %j", async (verdict, spec) => {
  expect(await judge(spec, REQUESTS)).toBe(verdict);
  expect(await judge(spec, [])).toBe("failed");
});

test("compacted needs a shortened history that still has what was summarised", async () => {
  const long = { items: [result("F-1"), result("x".repeat(2000))] };
  const summary = { summary: "Keep F-1" };
  const spec = { type: "compacted" };
  expect(await judge(spec, [long, long])).toBe("not applicable");
  expect(await judge(spec, [long, summary, { items: [user("Keep F-1")] }])).toBe("passed");
  expect(await judge(spec, [long, summary, { items: [user("Go on.")] }])).toBe("failed");
  expect(await judge(spec, [long, { items: [result("(dropped)")] }])).toBe("passed");
});

test("a call that is left out of the next request shows a full window, though it comes back", async () => {
  const asked = { items: [user("Go")] };
  const answered = { items: [user("Go"), { ...result("Done"), id: "a" }] };
  const toolUses = [{ id: "a", turn: 0, exchange: 0, result: { text: "Done" } }];
  const spec = { type: "compacted" };
  expect(await judge(spec, [asked, asked, answered], { toolUses })).toBe("passed");
  expect(await judge(spec, [asked, answered, answered], { toolUses })).toBe("not applicable");
});

test.each([
  ["passed", { shows: "one\ntwo\n" }, "     1\tone\n     2\ttwo"],
  ["failed", { shows: "one\ntwo\n" }, "two\none"],
  ["failed", { shows: "one\ntwo\n" }, "one\n[truncated]"],
  ["failed", { failed: true }, "Done"],
  ["failed", { call: 1, pattern: "." }, "Done"],
])("tool_result %s: %j on %j", async (verdict, spec, text) => {
  const toolUses = [{ turn: 0, exchange: 0, name: "t", result: { failed: false, text } }];
  expect(await judge({ type: "tool_result", ...spec }, [], { toolUses })).toBe(verdict);
});

test("file_equals compares bytes, and says where they part", async () => {
  const check = { type: "file_equals", path: "a.txt", content: "a\r\nb" };
  expect(await grade(check, { "a.txt": "a\r\nb" })).toMatch(/^passed/);
  expect(await grade(check, { "a.txt": "a\nb" })).toMatch(/^failed: a.txt differs from byte 1/);
  expect(await grade(check, { "a.txt": "\uFEFFa\r\nb" })).toMatch(/^failed/);
  expect(await grade({ ...check, content: "" }, {})).toMatch(/^failed/);
});

test.each([
  ["passed", { type: "request_contains", all: ["spaces"], none: ["Go"], request: "every" }],
  ["failed", { type: "request_contains", all: ["Go"], request: "some" }],
  ["passed", { type: "request_contains", once: ["spaces"], request: "first", part: "user" }],
  ["failed", { type: "request_contains", none: ["spaces"] }],
  ["passed", { type: "tool_offered", tool: "absent", offered: false }],
  ["failed", { type: "request_setting", setting: "absent", equals: 1 }],
])("among side requests alone, %s: %j", async (verdict, spec) => {
  expect(await judge({ ...spec, side: true }, REQUESTS)).toBe(verdict);
  expect(await judge({ ...spec, side: true }, [REQUESTS[0]])).toBe("not applicable");
});

test("compacted: false fails for a summary or a dropped result, and not for a title", async () => {
  const long = { items: [result("F-1"), result("x".repeat(2000))] };
  const longer = { items: [...long.items, user("Go on.")] };
  const summarised = { items: [user("Keep F-1")] };
  const spec = { type: "compacted", compacted: false };
  expect(await judge(spec, [long, longer])).toBe("passed");
  expect(await judge(spec, [long, { summary: "A title" }, longer])).toBe("passed");
  expect(await judge(spec, [long, { summary: "Keep F-1" }, summarised])).toBe("failed");
  expect(await judge(spec, [long, { items: [result("(dropped)")] }])).toBe("failed");
  expect(await judge(spec, [long, summarised, longer])).toBe("failed");
  expect(await judge(spec, [])).not.toBe("passed");
});

test.each([
  ["passed", { maxLength: 4 }, "Done"],
  ["failed", { maxLength: 3 }, "Done"],
  ["passed", { maxLength: 1 }, ""],
  ["failed", { maxLength: 4 }, "Done\n"],
  ["failed", { maxLength: 9, all: ["Failed"] }, "Done"],
  ["failed", { maxLength: 3, all: ["Done"] }, "Done"],
  ["failed", { maxLength: 9, call: 1 }, "Done"],
])("the length of a result %s: %j on %j", async (verdict, spec, text) => {
  const toolUses = [{ turn: 0, exchange: 0, name: "t", result: { failed: false, text } }];
  expect(await judge({ type: "tool_result", ...spec }, [], { toolUses })).toBe(verdict);
});
