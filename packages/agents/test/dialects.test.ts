import { execSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createProject } from "../../../test/support/project.ts";
import { FolderView } from "../../sandbox/src/workspace/files.ts";
import { patchFor } from "../src/dialects/stand-ins.ts";
import { tableDialect } from "../src/dialects/table.ts";
import { KNOWN_TOOLS } from "../src/dialects/tools.ts";

const dialect = tableDialect(KNOWN_TOOLS);
const encode = dialect.encoder("/w");
const text = { type: "string" };
const tool = (name: string, properties: object, required: string[] = []) => ({
  name,
  description: "",
  parameters: { properties, required },
});
const interpret = (name: string, args: string) =>
  dialect.interpret({ kind: "tool_call", id: "1", name, arguments: args });
const edit = { verb: "edit", path: "a", old: "x", new: "y" } as const;

test("an action is fitted to the schema that is offered", () => {
  const argumentsFor = (offered) => JSON.parse(encode(edit, [offered])?.arguments ?? "");
  const absolute = { description: "The absolute path" };
  expect(
    argumentsFor(
      tool(
        "replace",
        { file_path: absolute, old_string: text, new_string: text, instruction: text },
        ["instruction"],
      ),
    ),
  ).toEqual({
    file_path: "/w/a",
    old_string: "x",
    new_string: "y",
    instruction: "A scripted step",
  });
  const edits = { items: { properties: { oldText: text, newText: text } } };
  expect(argumentsFor(tool("edit", { path: text, edits }))).toEqual({
    path: "a",
    edits: [{ oldText: "x", newText: "y" }],
  });
  expect(argumentsFor(tool("apply_patch", { patchText: text })).patchText).toContain(
    "*** Update File: a\n@@\n-x\n+y\n",
  );
});

test("the shell stands in for reading, but nothing stands in for the shell", () => {
  expect(
    encode({ verb: "read", path: "it's" }, [tool("exec_command", { cmd: text })])?.arguments,
  ).toBe(JSON.stringify({ cmd: String.raw`cat 'it'\''s'` }));
  expect(encode({ verb: "run", command: "ls" }, [tool("read", { path: text })])).toBeUndefined();
});

test("a patch changes a file just as the edit would", () => {
  const piece = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n"), maxLength: 6 });
  fc.assert(
    fc.property(piece, piece, piece, piece, (head, inner, tail, replacement) => {
      const old = `X${inner}`;
      const file = `${head}${old}${tail}\n`;
      const lines = patchFor({ ...edit, old, new: replacement }, () => file).split("\n");
      const side = (mark: string) =>
        lines.flatMap((line) => (line[0] === mark ? [`${line.slice(1)}\n`] : [])).join("");
      expect(`\n${file}`.replace(`\n${side("-")}`, `\n${side("+")}`)).toBe(
        `\n${file.replace(old, replacement)}`,
      );
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("commands and patches are found in Codex's JavaScript", () => {
  const source = String.raw`text(await tools.exec_command({"cmd":"cat \"a b\"", workdir: 'src'}));
    await tools.apply_patch("*** Begin Patch\n*** Add File: n.txt\n+1\n*** End Patch")`;
  expect(interpret("exec", source)).toEqual([
    { kind: "run", command: 'cat "a b"', path: "src" },
    { kind: "write", path: "n.txt" },
  ]);
});

test("any name and arguments can be read", () => {
  const name = fc.constantFrom(...Object.keys(KNOWN_TOOLS), "constructor");
  fc.assert(
    fc.property(name, fc.oneof(fc.string(), fc.json()), (given, args) =>
      Array.isArray(interpret(given, args)),
    ),
    { seed: 1 },
  );
});

test("a shell alone writes and edits any text exactly", () => {
  const { dir } = createProject();
  const read = (path) => new FolderView(dir).readText(path);
  const run = (action) =>
    execSync(
      JSON.parse(dialect.encoder(dir, read)(action, [tool("bash", {})])?.arguments ?? "").command,
      {
        cwd: dir,
        stdio: "pipe",
      },
    );
  const content = "it's `a` $HOME \\n %s\n\n";
  run({ verb: "write", path: "new folder/a", content });
  run({ verb: "edit", path: "new folder/a", old: "`a`", new: "$&" });
  expect(read("new folder/a")).toBe("it's $& $HOME \\n %s\n\n");
  expect(() => run({ ...edit, path: "new folder/a" })).toThrow("was not found");
});

const object = (properties: object, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
});
const list = (items: object) => ({ type: "array", items });
const EDITOR = [
  { kind: "edit", old: "old_text", new: "new_text" },
  { kind: "write", content: "new_text", createsOnly: true },
];
const editor = object({ path: text, old_text: text, new_text: text }, ["path", "new_text"]);
const CHOSEN = [
  { kind: "read", arguments: { command: "view" } },
  { kind: "write", arguments: { command: "create" } },
];
const chooser = object(
  { command: { enum: ["view", "create", "undo"] }, path: text, file_text: text },
  ["command", "path"],
);
const read = { verb: "read", path: "a" };
const write = { verb: "write", path: "a", content: "y" };
const run = { verb: "run", command: "ls -l" };

test.each([
  [
    run,
    { kind: "run", command: "commands" },
    object({ commands: list(text) }),
    { commands: ["ls -l"] },
  ],
  [
    run,
    { kind: "run" },
    object({ job: object({ cmd: text, wait: { type: "boolean" } }), tags: list(text) }),
    { job: { cmd: "ls -l", wait: false }, tags: [] },
  ],
  [
    read,
    { kind: "read", path: "files" },
    object({ files: list(object({ note: text, path: text }, ["path"])) }),
    { files: [{ path: "a" }] },
  ],
  [
    read,
    { kind: "read", path: "q.ziel" },
    {
      ...object({ q: { anyOf: [{ type: "null" }, { $ref: "#/$defs/Q" }] } }),
      $defs: { Q: object({ ziel: text }) },
    },
    { q: { ziel: "a" } },
  ],
  [edit, EDITOR, editor, { path: "a", old_text: "x", new_text: "y" }],
  [write, EDITOR, editor, { path: "a", new_text: "y" }],
  [read, CHOSEN, chooser, { command: "view", path: "a" }],
  [write, CHOSEN, chooser, { command: "create", path: "a", file_text: "y" }],
])("%j is worded for %j, and read back", (action, rule, parameters, args) => {
  const own = tableDialect({ t: rule });
  const call = own.encoder("/w")(action, [{ name: "t", description: "", parameters }]);
  expect(JSON.parse(call.arguments)).toEqual(args);
  expect(own.interpret(call)).toEqual([
    { kind: action.verb, path: action.path, command: action.command },
  ]);
});

test.each([
  [
    { kind: "run", command: "c", argv: false },
    { c: ["ls", "pwd"] },
    [{ command: "ls" }, { command: "pwd" }],
  ],
  [{ kind: "run" }, { command: ["bash", "-c", "ls -l"] }, [{ command: "bash -c 'ls -l'" }]],
  [
    { kind: "run" },
    { jobs: [{ cmd: "ls -l" }, { cmd: "pwd", cwd: "b" }] },
    [{ path: undefined }, { command: "pwd", path: "b" }],
  ],
  [{ kind: "read" }, { files: [{ path: "a" }, { path: "b" }] }, [{ path: "a" }, { path: "b" }]],
  [CHOSEN, { command: "undo", path: "a" }, [{ kind: "other" }]],
])("%j reads %j", (rule, args, actions) => {
  const call = { name: "t", arguments: JSON.stringify(args) };
  expect(tableDialect({ t: rule }).interpret(call)).toMatchObject(actions);
});

test("a tool that only creates files leaves one that exists to the shell", () => {
  const offered = [
    { name: "t", description: "", parameters: editor },
    tool("bash", { command: text }),
  ];
  const encodeOver = tableDialect({ ...KNOWN_TOOLS, t: EDITOR }).encoder("/w", () => "old");
  expect(encodeOver(write, offered).name).toBe("bash");
});

const limited = (more: object) =>
  JSON.parse(
    encode({ verb: "run", command: "ls", timeoutMs: 2000 }, [
      tool("bash", { command: text, ...more }),
    ])?.arguments ?? "",
  );
const number = (description?: string) => ({ type: "number", description });

test.each([
  [{ timeout: number("Optional timeout in milliseconds (max 600000)") }, { timeout: 2000 }],
  [{ timeout: number("Timeout in seconds") }, { timeout: 2 }],
  [{ timeout: number("The limit in ms") }, { timeout: 2000 }],
  [{ timeout_ms: number() }, { timeout_ms: 2000 }],
  [{ timeout_seconds: number() }, { timeout_seconds: 2 }],
  [{ timeoutSec: number() }, { timeoutSec: 2 }],
  [{ timeout: number("In milliseconds. The default is 30 seconds.") }, { timeout: 2000 }],
  [{ timeout: { type: ["number", "null"], description: "In seconds" } }, { timeout: 2 }],
  [{ timeout: { anyOf: [number(), { type: "null" }], description: "In seconds" } }, { timeout: 2 }],
  [{ timeoutMs: number() }, { timeoutMs: 2000 }],
  [{ timeout_seconds: number("Rounded to milliseconds") }, { timeout_seconds: 2 }],
  [{ timeout: number("In seconds. It is checked every 100 ms.") }, { timeout: 2 }],
  [{ timeout: number() }, {}],
  [{ timeout: number("For slow programs and systems") }, {}],
  [{ timeout: { type: "string", description: "In seconds" } }, {}],
  [{ delay: number("In seconds") }, {}],
])("a time limit of two seconds for %j is %j", (properties, args) => {
  expect(limited(properties)).toEqual({ command: "ls", ...args });
});

test("find goes to the tool for globs, and not to the one that searches", () => {
  const offered = ["bash", "grep", "glob"].map((name) => tool(name, { pattern: text }));
  expect(encode({ verb: "find", pattern: "**/*.js" }, offered)).toMatchObject({
    name: "glob",
    arguments: '{"pattern":"**/*.js"}',
  });
});

test.each([
  ["**/*.js", ["a.js", "it's/c.js", "src/b.js", "src/deep/d.js"]],
  ["src/**/*.js", ["src/b.js", "src/deep/d.js"]],
  ["src/*.js", ["src/b.js"]],
  ["*.js", ["a.js"]],
  ["it's/*", ["it's/c.js"]],
  ["**/*.py", []],
])("a shell alone finds %s", (pattern, paths) => {
  const all = ["a.js", "a.json", "it's/c.js", "src/b.js", "src/deep/d.js"];
  const { dir } = createProject(Object.fromEntries(all.map((path) => [path, ""])));
  const call = dialect.encoder(dir)({ verb: "find", pattern }, [tool("bash", { command: text })]);
  const output = execSync(JSON.parse(call.arguments).command, { cwd: dir, encoding: "utf8" });
  const found = output.split("\n").filter(Boolean);
  expect(found.map((path) => path.replace(/^\.\//, "")).sort()).toEqual(paths);
});
