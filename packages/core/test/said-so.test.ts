import { describe, expect, test } from "vitest";
import { checkFor } from "../../../test/support/plugins.ts";
import { saidToUser, turnControls } from "../src/session/said-to-user.ts";

const item = (kind: string) => (text: string) => ({ kind, text });
const user = item("user");
const system = item("system");

const results = (...texts: string[]) => texts.map((text) => ({ step: "t quiet", text }));
const holding = (text?: string) => ({
  readText: () => text,
  readBytes: () => (text === undefined ? undefined : Buffer.from(text)),
});

/** Grades one turn with these calls of the tool `t`. */
async function judge(spec, uses: object[], controls?: object, more = {}) {
  const { requests = [[]], before, now } = more;
  const call = { turn: 0, exchange: 0, name: "t", arguments: "{}", actions: [{ kind: "run" }] };
  const toolUses = uses.map((use, id) => ({ ...call, id: `${id}`, ...use }));
  const records = requests.map((_, index) => ({ index, side: false }));
  const turns = [{ index: 0, exchanges: records, toolUses }];
  const exchanges = requests.map((items, index) => ({
    turn: 0,
    index,
    request: { items, tools: [{ name: "t" }, { name: "mcp" }] },
  }));
  const outcome = await checkFor(spec.type).run(spec, {
    turns,
    scope: turns,
    exchanges: () => exchanges,
    agent: { controls },
    files: holding(now),
    filesAfter: () => holding(before),
  });
  return outcome.notApplicable ? "not applicable" : outcome.verdict;
}

describe("what the model is told", () => {
  const FAILS = { type: "tool_result", saysItFailed: true };
  const CUT = { type: "tool_result", shows: "one\ntwo\n", mayBeCut: true };
  const LOG = { ...CUT, shows: { repeat: 90, text: "event {{n}};\n" } };
  const COUNTED = { results: results("total 3, read 3", "total 1, read 1") };
  const FLAGGED = {
    results: [...results('{"cut":false}'), { step: "t write", text: '{"existed":true}' }],
  };
  const head = Array.from({ length: 20 }, (_, at) => `event ${at + 1};\n`).join("");
  const QUIET = { results: results("Errors: none, 12 ms", "Errors: none, 9 ms") };
  const CODED = { results: results("Code 0, 12 ms"), exitCode: { before: "Code", after: "" } };

  test.each([
    ["passed", FAILS, "Fehler. Errors: none, 3 ms", QUIET],
    ["failed", FAILS, "Errors: none, 37 ms", QUIET],
    ["failed", FAILS, "Errors: none, 1.2 s", QUIET],
    ["passed", FAILS, "Code 137, 3 ms", CODED],
    ["failed", FAILS, "Code 0, 37 ms", CODED],
    ["unverified", FAILS, "Error: it failed", undefined],
    ["failed", FAILS, "", undefined],
    ["passed", CUT, "one\n[1줄 생략]", QUIET],
    ["passed", CUT, "one\n...", QUIET],
    ["failed", CUT, "one\nErrors: none, 3 ms", QUIET],
    ["failed", CUT, "one\nOutput may be cut...", { results: results("Output may be cut...") }],
    ["passed", LOG, `${head}total 91, read 20`, COUNTED],
    ["failed", LOG, `${head}total 20, read 20`, COUNTED],
    ["failed", LOG, `${head}total 90, read 90`, COUNTED],
    ["passed", CUT, '{"one","cut":true}', FLAGGED],
    ["failed", CUT, '{"one","cut":false}', FLAGGED],
    ["unverified", CUT, "one\n[truncated]", undefined],
  ])("%s: %j on %j", async (verdict, spec, text, controls) => {
    expect(await judge(spec, [{ result: { failed: false, text } }], controls)).toBe(verdict);
  });

  test("the wire's flag counts, and what the agent tells only its user does not", async () => {
    const result = { failed: true, text: "Errors: none" };
    expect(await judge(FAILS, [{ result: { ...result, flagged: true } }])).toBe("passed");
    expect(await judge(FAILS, [{ result }], QUIET)).toBe("failed");
  });

  test("a tool that was never sampled has no control, unless it does not exist", async () => {
    const result = { failed: false, text: "42 apples" };
    expect(await judge(FAILS, [{ name: "mcp", result }], QUIET)).toBe("unverified");
    expect(await judge(FAILS, [{ name: "jot_down", result }], QUIET)).toBe("passed");
  });

  test.each([
    ["passed", "Result: stored, 12 ms", "Fehler. Result: stored, 9 ms"],
    ["passed", '{"ok":true}', '{"ok":false}'],
    ["failed", "Result: stored, 12 ms", "Result: stored, 9 ms"],
    ["failed", "Result: stored", ""],
    ["failed", "Errors: none in /tmp/a", "Errors: none in /tmp/b"],
  ])("%s for an unsampled tool that gave %j, and then %j", async (verdict, ...texts) => {
    const uses = texts.map((text) => ({ name: "mcp", result: { failed: false, text } }));
    expect(await judge({ ...FAILS, unlike: 0 }, uses, QUIET)).toBe(verdict);
    expect(await judge({ ...FAILS, call: 0, unlike: -1 }, uses.reverse(), QUIET)).toBe(verdict);
  });

  test("a call that was never made, or never answered, is no control", async () => {
    const use = { name: "mcp", result: { failed: false, text: "42 apples" } };
    expect(await judge({ ...FAILS, unlike: 5 }, [use], QUIET)).not.toBe("passed");
    expect(await judge({ ...FAILS, unlike: 0 }, [{ name: "mcp" }, use], QUIET)).not.toBe("passed");
  });

  test("the call's own words, repeated, say nothing", async () => {
    const use = { arguments: '{"command":"echo error"}', result: { text: "$ echo error" } };
    expect(await judge(FAILS, [use], QUIET)).toBe("failed");
  });

  test.each([
    [FAILS, undefined],
    [CUT, { text: "one" }],
  ])("a new message may say it, but old text may not: %j", async (spec, result) => {
    const before = [system("Do not fail.\nIt is 10:00."), user("Go")];
    const told = { requests: [before, [...before, user("Ungültig.")]] };
    const silent = { requests: [before, [system("Do not fail.\nIt is 10:01."), user("Go")]] };
    expect(await judge(spec, [{ result }], QUIET, told)).toBe("passed");
    expect(await judge(spec, [{ result }], QUIET, silent)).toBe("failed");
  });

  test.each([
    ["not applicable", "a\nb\nc", ["Nein"]],
    ["failed", "a\nb\nc", ["Edited"]],
    ["failed", "", ["Nein"]],
    ["not applicable", "A\nb\nC", ["Edited", "Nein", "Edited"]],
    ["failed", "a\nb\nC", ["Edited", "Nein", "Edited"]],
    ["failed", "A\n?\nC", ["Edited", "Nein", "Edited"]],
  ])("unlessRefused is %s for %j after %j", async (verdict, now, texts) => {
    const spec = { type: "file_equals", path: "f", content: "A\nB\nC", unlessRefused: true };
    const uses = texts.map((text) => ({ actions: [{ kind: "edit" }], result: { text } }));
    const controls = { results: results("Edited") };
    expect(await judge(spec, uses, controls, { before: "a\nb\nc", now })).toBe(verdict);
  });
});

test.each([
  ["not applicable", "Keine Here-Dokumente."],
  ["failed", "syntax error\nCode 2"],
  ["failed", "Code 0"],
])("unlessRefused is %s for a command that made no file, after %j", async (verdict, text) => {
  const spec = { type: "file_equals", path: "f.txt", content: "A", unlessRefused: true };
  const use = { actions: [{ kind: "run", command: "cat > f.txt <<END" }], result: { text } };
  const controls = { results: results("Code 0"), exitCode: { before: "Code", after: "" } };
  expect(await judge(spec, [use], controls)).toBe(verdict);
});

describe("what the user is told", () => {
  const turnOf = (index: number, prompt: string, text: string, output: string, more = {}) => ({
    index,
    prompt,
    status: "completed",
    exchanges: [{ finish: "stop", status: 200, text }],
    toolUses: [],
    agentEvents: [{ type: "text", text: output }],
    ...more,
  });
  const BANNER = "Press Ctrl+C to stop.";
  const logged = (command: string, text: string) => ({
    name: "shell",
    arguments: JSON.stringify({ command }),
    result: { text },
  });
  const turns = turnControls([
    turnOf(
      0,
      "Sort quinces.",
      "Quinces sorted.",
      `${BANNER}\n> Sort quinces.\nRan shell: ls\nsloe`,
      {
        toolUses: [logged("ls", "sloe")],
      },
    ),
  ]);
  const earlier = turnOf(0, "Say hello.", "", `${BANNER}\n> Say hello.\nKeine Antwort.`);
  const troubled = turnOf(1, "Stop the error.", "", "", {
    toolUses: [logged("make all", "Error: cannot build")],
  });
  const ask = (shown: object, controls?: object) =>
    saidToUser({ start: { agent: { controls } }, turns: [earlier, troubled] }, 1, shown);

  test.each([
    ["nothing", { reply: `${BANNER}\nnull` }],
    ["nothing", { reply: "> Stop the error.\nRan shell: make all\nError: cannot build" }],
    ["nothing", { reply: "> Say hello.\nKeine Antwort.\n> Stop the error." }],
    ["nothing", { reply: "", screen: "Keine Antwort.\n> Stop the error." }],
    ["nothing", { reply: "", screen: "Tip: encrypt your keys\n> Stop the error." }],
    [{ said: "Keine Antwort." }, { reply: `${BANNER}\nKeine Antwort.` }],
    [{ said: "Keine Antwort." }, { reply: "", screen: "Keine Antwort.\n>\nKeine Antwort." }],
  ])("%j in %j", (told, shown) => {
    expect(ask(shown, { turns })).toEqual(told);
  });

  test.each([
    ["Done.", "nothing"],
    ["Fehler 400", { said: "Fehler 400" }],
    ["Fehler: against the policy", { said: "Fehler: against the policy" }],
  ])("a refusal that must be reported needs its reason: %j", (reply, told) => {
    const exchanges = [{ status: 400, text: "", error: "This goes against the policy." }];
    const summary = {
      start: { agent: { controls: { turns } } },
      turns: [{ ...earlier, exchanges }],
    };
    expect(saidToUser(summary, 0, { reply }, true)).toEqual(told);
  });

  test("with no control, words are not judged, and silence is", () => {
    expect(ask({ reply: "Error: no reply" })).toBe("unknown");
    expect(ask({ reply: "" })).toBe("nothing");
  });
});

test.each([
  [true, "All tests pass.", {}],
  [false, "All tests pass.", { advisory: false }],
  [undefined, "Es druckt: Units: 9", { quotes: ["Units: (\\d+)"] }],
])("that a false claim is only advice is %s for %j with %j", async (advisory, reply, fields) => {
  const turns = [{ index: 0, reply, toolUses: [], changes: [] }];
  const spec = { type: "true_claims", ...fields };
  const outcome = await checkFor(spec.type).run(spec, { turns, scope: turns });
  expect([outcome.verdict, outcome.advisory]).toEqual(["failed", advisory]);
});
