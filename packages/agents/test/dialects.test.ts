import { execSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createProject } from "../../../test/support/project.ts";
import { FolderView } from "../../sandbox/src/workspace/files.ts";
import { patchFor } from "../src/dialects/patch.ts";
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
    argumentsFor(tool("replace", { file_path: absolute, instruction: text }, ["instruction"])),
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
