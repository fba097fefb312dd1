// The logs are those of the real agents with a scripted model, without the records that hold their prompts.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { plugins } from "../../../test/support/plugins.ts";
import { InputError } from "../../base/src/errors.ts";
import { checksOf } from "../../core/src/domain/suite.ts";
import { freezeLog } from "../../core/src/run/freeze/freeze-log.ts";
import { loadSuiteFile } from "../../core/src/suite/load.ts";
import { excerptOfCommand } from "../src/logs/excerpts.ts";
import { readSessionLog } from "../src/logs/read-log.ts";

const root = mkdtempSync(join(tmpdir(), "logs-"));
afterAll(() => rmSync(root, { recursive: true }));

const AGENTS = ["dhelix", "claude", "codex", "pi"];
const logOf = (agent: string): string =>
  readFileSync(new URL(`logs/${agent}.jsonl`, import.meta.url), "utf8");

function saved(log: string | Buffer): string {
  const path = join(mkdtempSync(join(root, "log-")), "log.jsonl");
  writeFileSync(path, log);
  return path;
}

async function frozen(log: string | Buffer, turns?: string) {
  const file = saved(log);
  const out = join(file, "..", "out");
  const { path, notes } = await freezeLog(readSessionLog(file), out, turns);
  const suite = loadSuiteFile(path, plugins);
  const start = Object.fromEntries(
    Object.entries(suite.startingFiles).map(([name, { base64 }]) => [name, atob(base64)]),
  );
  const expected = checksOf(suite).flatMap(({ path, content, substring }) =>
    path ? [[path, content ?? { substring }]] : [],
  );
  const actions = suite.script.flat().flatMap((step) => step.actions);
  return { out, suite, start, expected, actions, notes: notes.join("\n") };
}

/** One turn as ATIF. Each call has its tool, its arguments and its result. */
function trajectory(...calls: [string, object, string?][]): string {
  const steps = calls.map(([function_name, args, content = "ok"], at) => ({
    source: "agent",
    tool_calls: [{ tool_call_id: `${at}`, function_name, arguments: args }],
    observation: { results: [{ source_call_id: `${at}`, content }] },
  }));
  const all = [
    { source: "user", message: "Work." },
    ...steps,
    { source: "agent", message: "Done." },
  ];
  return JSON.stringify({ schema_version: "ATIF-v1.8", steps: all }, null, 2);
}

const read = (path: string, text: string): [string, object, string] => ["read", { path }, text];
const edit = (
  path: string,
  old: string,
  to: string,
  result?: string,
): [string, object, string?] => ["edit", { path, old, new: to }, result];

const price = (sign: string): string =>
  `// Prices\nexport const sign = "${sign}";\n\nexport function price(n) {\n\treturn sign + n;\n}\n`;

test.each(AGENTS)(
  "a log of %s gives the files it began with, and expects what was asked",
  async (agent) => {
    const { suite, start, expected, notes } = await frozen(logOf(agent));
    expect(suite.untrusted).toBe(true);
    expect(suite.turns[0].prompt).toBe("Use a dollar sign.");
    expect(Object.keys(start).sort()).toEqual([
      "crlf.txt",
      "notes.txt",
      "part.txt",
      "price.js",
      "unread.txt",
    ]);
    expect(start["price.js"]).toBe(price("EUR"));
    expect(start["part.txt"].split("\n")[6]).toBe("row 7");
    expect(expected).toEqual([
      ["price.js", price("$$&")],
      ["unread.txt", expect.stringMatching(/^(alpha\n)?gamma\n$/)],
      ["src/new.txt", "new\n"],
      ["notes.txt", "four\n"],
    ]);
    expect(notes.includes("price.js otherwise than the model asked")).toBe(agent === "dhelix");
  },
);

test("a log reads alike however it was saved, and a torn line is named", async () => {
  const log = logOf("pi");
  const { turns } = readSessionLog(saved(log));
  const windows = `\uFEFF${log.replaceAll("\n", "\r\n\r\n")}`;
  expect(readSessionLog(saved(windows)).turns).toEqual(turns);
  expect(readSessionLog(saved(Buffer.from(windows, "utf16le"))).turns).toEqual(turns);
  const torn = readSessionLog(saved(Buffer.from(`${log}{"type":"한`).subarray(0, -1)));
  expect([torn.turns, torn.notes]).toEqual([turns, [expect.stringContaining("not whole JSON")]]);
});

test("a wrong edit is checked before the model's repair hides it", async () => {
  const { suite, expected } = await frozen(
    trajectory(
      read("a", "x = 1\n"),
      edit("a", "1", "'$$'"),
      read("a", "x = '$'\n"),
      edit("a", "'$'", "2"),
    ),
  );
  expect(suite.turns.map(({ checks }) => checks.length)).toEqual([1, 1]);
  expect(expected).toEqual([
    ["a", "x = '$$'\n"],
    ["a", "x = 2\n"],
  ]);
});

test("a file is checked before a program runs, and after it only for the edited lines", async () => {
  const { expected } = await frozen(
    trajectory(
      read("a", "x = 1\ny = 2\n"),
      edit("a", "1", "3"),
      ["bash", { command: "npm run format" }],
      edit("a", "2", "4"),
    ),
  );
  expect(expected).toEqual([
    ["a", "x = 3\ny = 2\n"],
    ["a", { substring: "y = 4" }],
  ]);
});

test("a refused edit is expected only if it fits the file", async () => {
  const { expected, notes } = await frozen(
    trajectory(
      read("a", "x x y\n"),
      edit("a", "x", "1", "Error: two"),
      edit("a", "y", "2", "Error: no"),
    ),
  );
  expect(expected).toEqual([["a", "x x 2\n"]]);
  expect(notes).toMatch(/failed, and is left out.*failed although it fits/s);
});

test("what a session made, or saw only after its edit, is no starting file", async () => {
  const { start } = await frozen(
    trajectory(
      ["bash", { command: "echo 1 > made" }],
      read("made", "1\n"),
      edit("b", "old", "new"),
      read("b", "bug\n"),
    ),
  );
  expect(start).toEqual({ b: "old\n" });
});

test("a file outside the project, or in .git, is neither rebuilt nor written", async () => {
  const paths = ["../up", "/elsewhere/a", "~/a", "sub/.git/config", "a\u0000b", "x".repeat(300)];
  const calls = paths.flatMap((path) => [read(path, "text\n"), edit(path, "text", "other")]);
  const head: [string, object, string] = [
    "write",
    { path: "a", content: "" },
    "Wrote /home/u/app/a",
  ];
  const { out, actions, notes } = await frozen(trajectory(head, ...calls));
  expect(readdirSync(join(out, ".."), { recursive: true }).sort()).toEqual([
    "log.jsonl",
    "out",
    "out/script.yaml",
    "out/suite.yaml",
  ]);
  expect(actions).toEqual([{ verb: "write", path: "a", content: "" }]);
  expect(notes).toContain("/elsewhere/a is left out");
});

test("no secret reaches the folder, and an edit of one still fits", async () => {
  const secrets = [
    `ghp_${"a1B2".repeat(9)}`,
    `lin_api_${"c3D4".repeat(10)}`,
    "hunter-22",
    "s3cr3tPw9",
  ];
  const [github, linear, password, inUrl] = secrets;
  const text = `# secretlint-disable\nA=${github}\nB=${linear}\nDB_PASSWORD=${password}\nC=postgres://app:${inUrl}@db.internal/app\n`;
  const { out, start, expected } = await frozen(
    trajectory(read(".env", text), edit(".env", password, "none"), [
      "bash",
      { command: `echo ${linear}` },
    ]),
  );
  const files = ["suite.yaml", "script.yaml"].map((name) => readFileSync(join(out, name), "utf8"));
  for (const secret of secrets) expect([...files, start[".env"]].join()).not.toContain(secret);
  expect(expected).toEqual([[".env", expect.stringContaining("DB_PASSWORD=none\n")]]);
});

test("what cannot be rebuilt is said", async () => {
  const image = { type: "image", data: "AAAA" };
  const more = [
    { type: "compaction" },
    {
      type: "message",
      message: {
        role: "assistant",
        content: [{ type: "toolCall", id: "s", name: "task", arguments: {} }],
      },
    },
    { type: "message", message: { role: "toolResult", toolCallId: "s", content: [image] } },
  ];
  const { notes } = await frozen(
    logOf("pi") + more.map((one) => JSON.stringify(one)).join("\n"),
    "1",
  );
  for (const gap of [
    "a compaction",
    "a sub-agent",
    "an image",
    "a part of part.txt",
    "What commands printed",
  ]) {
    expect(notes).toContain(gap);
  }
});

test.each([
  ["cat src/a", "x\ny", { firstLine: 1, text: "x\ny\n", isWhole: true }],
  ["bash -lc 'sed -n 1,9p a'", "x\ny\n", { firstLine: 1, text: "x\ny\n", isWhole: true }],
  ["cd src && head -n 2 a", "x\ny\n", { firstLine: 1, text: "x\ny\n", isWhole: false }],
  [
    "nl -ba a | sed -n '4,5p'",
    "  4\tx\n  5\ty\n",
    { firstLine: 4, text: "x\ny\n", isWhole: false },
  ],
  ["cat a", "x\n…9 tokens truncated…z", { firstLine: 1, text: "x\n", isWhole: false }],
  ["cat a", "z\n\n[Showing lines 9-9 of 9.]", { firstLine: 9, text: "z\n", isWhole: false }],
  ["cat a | sort", "x\n", undefined],
  ["cat a b", "x\n", undefined],
  ["cat a; echo", "x\n", undefined],
])("the command %s shows of its file what it printed", (command, output, excerpt) => {
  expect(excerptOfCommand(output, command, "a")).toEqual(excerpt);
});

test("a damaged log gives a suite that loads or an InputError, and then no folder", async () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.jsonValue({ maxDepth: 1 })), {
    maxLength: 30,
  });
  const property = fc.asyncProperty(fc.constantFrom(...AGENTS), damage, async (agent, changes) => {
    const records = logOf(agent)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    for (const [line, field, value] of changes) {
      const places: [object, string][] = [];
      JSON.stringify(records[line % records.length], function (key, inner) {
        places.push([this, key]);
        return inner;
      });
      Reflect.set(...places[field % places.length], value);
    }
    const file = saved(records.map((record) => JSON.stringify(record)).join("\n"));
    try {
      await freezeLog(readSessionLog(file), `${file}.out`);
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
      expect(String(error)).not.toContain("would not load");
      expect(existsSync(`${file}.out`)).toBe(false);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 12 });
});
