import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createProject } from "../../../test/support/project.ts";
import { asEditBlocks, withReplyForm } from "../src/dialects/reply-forms.ts";
import { tableDialect } from "../src/dialects/table.ts";
import { KNOWN_TOOLS } from "../src/dialects/tools.ts";
import { updateReader } from "../src/drivers/acp-session.ts";
import { explainExit } from "../src/drivers/failures.ts";
import { pathsNeededBy } from "../src/launch/interpreters.ts";

const text = { type: "string" };
const READ = { verb: "read", path: "a" } as const;
const encode = (properties: object, required: string[], rule = {}) =>
  tableDialect({ look: { kind: "read", ...rule } }).encoder("/w")(READ, [
    { name: "look", description: "", parameters: { properties, required } },
  ])?.arguments;

test("a script guesses no place and no number, and says how to give one", () => {
  expect(() => encode({ target: text }, ["target"])).toThrow("kind: read, path: target");
  expect(() => encode({ target: text }, [])).toThrow("which argument of look takes the path");
  expect(() => encode({ path: text, from: { type: "integer" } }, ["from"])).toThrow(
    'requires "from"',
  );
  expect(encode({ filepath: text }, ["filepath"])).toBe('{"filepath":"a"}');
  expect(
    encode({ target: text, mode: text }, ["mode"], { path: "target", arguments: { mode: "all" } }),
  ).toBe('{"mode":"all","target":"a"}');
});

test.each([{ type: ["number", "null"] }, { anyOf: [{ type: "number" }, { type: "null" }] }])(
  "a strict schema's optional argument gets null: %j",
  (limit) => {
    expect(encode({ path: text, limit }, ["path", "limit"])).toBe('{"path":"a","limit":null}');
  },
);

test("edit blocks take a file from what it is to what the steps make of it", () => {
  const lines = fc
    .array(fc.constantFrom("a", "b b", "", "$&"))
    .map((all) => `${["X", ...all].join("\n")}\n`);
  const property = fc.property(lines, lines, (before, written) => {
    const steps = [
      { actions: [{ verb: "write", path: "f", content: written }] },
      { actions: [{ verb: "edit", path: "f", old: "X", new: "$&Y" }] },
      { say: "Done.", actions: [] },
    ];
    expect(asEditBlocks("search-replace", steps, () => before)).toEqual([
      {
        say: `Done.\n\nf\n\`\`\`\n<<<<<<< SEARCH\n${before}=======\n$&Y${written.slice(1)}>>>>>>> REPLACE\n\`\`\``,
        actions: [],
      },
    ]);
  });
  fc.assert(property, { seed: 14 });
});

test.each([
  [{ verb: "run", command: "ls" }, "can only write and edit"],
  [{ verb: "edit", path: "f", old: "absent", new: "" }, "f does not hold"],
  [{ verb: "write", path: "f", content: "Title\n=======\n" }, "the edge of an edit block"],
])("edit blocks cannot say %j", (action, why) => {
  expect(() => asEditBlocks("search-replace", [{ actions: [action] }], () => "a\n")).toThrow(why);
});

test("a turn's last words go with the call that ends it", () => {
  const endTurn = { tool: "finish", arguments: { result: "{reply}" } };
  const dialect = withReplyForm(tableDialect(KNOWN_TOOLS), { endTurn });
  expect(dialect.rewordTurn([{ say: "It is $&.", actions: [] }], () => undefined)).toEqual([
    {
      say: "It is $&.",
      actions: [{ verb: "call", name: "finish", arguments: '{"result":"It is $&."}' }],
    },
  ]);
});

const frames = "    at step (/a/b.js:1:1)\n".repeat(12);
test.each([
  [
    `b.js:1\n  throw new Error(a);\n\nTypeError: a is odd\n${frames}\nNode.js v20.1.0\n`,
    "TypeError: a is odd",
    undefined,
  ],
  [
    'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nKeyError: 3\n',
    "KeyError: 3",
    undefined,
  ],
  [`Error: Cannot find module 'a'\n${frames}`, "Error: Cannot find module 'a'", "launch"],
  ["error: unknown option '--x'\n", "error: unknown option '--x'", "launch"],
  ["out of cheese\n", "out of cheese", undefined],
])("a crash shows its error line: %j", (stderr, line, cause) => {
  expect(explainExit({ code: 1, description: "exited with code 1" }, stderr)).toEqual({
    problem: `the agent exited with code 1:\n${line}`,
    cause,
    crashed: /^(Type|Key)Error/.test(line),
  });
});

test.each([
  [true, null, ""],
  [true, 139, ""],
  [true, 0, ""],
  [true, 2, "panic: nil map\n\ngoroutine 1 [running]:\nmain.main()\n"],
  [false, 1, ""],
  [false, 1, `Error: no answer\n${frames}`],
  [false, 1, 'Traceback (most recent call last):\n  File "a.py"\nOSError: 3\nI give up.\n'],
])("that it crashed is %s for exit code %s after %j", (crashed, code, stderr) => {
  expect(explainExit({ code, description: "" }, stderr).crashed).toBe(crashed);
});

test("a program needs what its links and its first line lead to", () => {
  const { dir, write } = createProject({ "venv/pyvenv.cfg": "", "python/lib/os.py": "" });
  write({ "venv/bin/tool": `#!${dir}/venv/bin/python\n`, "python/bin/python3": "" });
  for (const file of ["venv/bin/tool", "python/bin/python3"]) chmodSync(join(dir, file), 0o755);
  symlinkSync("../../python/bin/python3", join(dir, "venv/bin/python"));
  mkdirSync(join(dir, "bin"));
  symlinkSync(join(dir, "venv/bin/tool"), join(dir, "bin/tool"));
  expect(pathsNeededBy("tool", join(dir, "bin"))).toEqual(
    ["bin", "venv", "python"].map((name) => join(dir, name)),
  );
});

test("null in an ACP update leaves a field as it was", () => {
  const read = updateReader();
  read({
    sessionUpdate: "tool_call",
    toolCallId: "1",
    title: "a",
    kind: "read",
    rawInput: { path: "f" },
  });
  const update = { toolCallId: "1", kind: null, rawInput: null, status: "in_progress" };
  expect(read({ sessionUpdate: "tool_call_update", ...update })).toEqual([
    { type: "tool_start", id: "1", name: "read", arguments: '{"path":"f"}' },
  ]);
});
