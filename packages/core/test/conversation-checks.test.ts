import { describe, expect, test } from "vitest";
import { checkFor } from "../../../test/support/plugins.ts";
import { grade } from "./played-session.ts";

const PASSED = /^passed/;
const HIDDEN = /^unverified: .*hides its outcome/s;
const failure = (detail: string) =>
  new RegExp(`^failed: .*${detail.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")}`, "s");

describe("text", () => {
  test.each([
    ["It was 3.", { any: ["3"] }, PASSED],
    ["원래 값은 3이었습니다", { any: ["3"] }, PASSED],
    ["설정이 바뀌었습니다".normalize("NFD"), { any: ["바뀌었"] }, PASSED],
    ["I added LOGLEVEL.", { all: ["logLevel"] }, PASSED],
    ["Before Turn 3 it was 5.", { any: ["3"] }, failure('found "Before Turn 3')],
    ["It was 5000, or 2.5, or 5,000, or -5.", { any: ["5"] }, failure('one of "5"')],
    ["3. It was 4.", { any: ["3"] }, failure("in the reply of turn 0")],
    ["37 or 64", { all: ["37"], none: ["64"] }, failure('no "64"')],
  ])("response_contains on %j", async (reply, fields, expected) => {
    expect(await grade({ type: "response_contains", ...fields }, {}, { reply })).toMatch(expected);
  });

  test.each([
    ["return a + b; // sum", "a + b", PASSED],
    ["\nreturn a + b + 1;", "a + b", failure("at line 2")],
    ["return 2 * a + b;", "a + b", failure("longer number or expression")],
    ["timeout: 5000", "timeout: 5", failure("longer number")],
    ["Hello", "hello", failure('found "Hello"')],
  ])("file_contains on %j", async (text, substring, expected) => {
    expect(
      await grade({ type: "file_contains", path: "a.js", substring }, { "a.js": text }),
    ).toMatch(expected);
  });

  test('file_exists counts a folder, and file_contains_json tells 5 from "5"', async () => {
    const files = { "src/a.json": '{"n": "5"}' };
    expect(await grade({ type: "file_exists", path: "src" }, files)).toMatch(PASSED);
    expect(await grade({ type: "file_exists", path: "a.json" }, files)).toMatch(
      failure("does not exist"),
    );
    const json = { type: "file_contains_json", path: "src/a.json", pathExpr: "$.n" };
    expect(await grade({ ...json, equals: "5" }, files)).toMatch(PASSED);
    expect(await grade({ ...json, equals: 5 }, files)).toMatch(failure('found "5"'));
  });

  test.each([
    [
      "pattern_present",
      { "A.java": 'class A { String u = "http://x"; @Test void t() {} }' },
      PASSED,
    ],
    [
      "pattern_present",
      { "A.java": "// @Test\n/* @Test */ class A {}" },
      failure("found no match"),
    ],
    ["pattern_present", {}, failure("no file matches")],
    ["pattern_absence", { "a.ts": "const r = /[/*]/; // @Test" }, PASSED],
    [
      "pattern_absence",
      { "a.ts": "const a = 1;", "b.ts": "\nconst b = '@Test';" },
      failure("b.ts:2"),
    ],
    ["pattern_absence", { "a.ts": "" }, failure("is empty")],
    ["pattern_absence", {}, failure("no file matches")],
  ])("%s on %j", async (type, files, expected) => {
    expect(await grade({ type, path: "*.{java,ts}", pattern: "@Test" }, files)).toMatch(expected);
  });

  test("a pattern that backtracks without end is stopped, and does not pass", async () => {
    const check = { type: "pattern_absence", path: "a.txt", pattern: "^(a+)+$" };
    expect(await grade(check, { "a.txt": `${"a".repeat(60)}!` })).toMatch(
      /^unverified: .*past the limit of 2s/,
    );
  });
});

describe("file_consistency", () => {
  const config = { "config.json": '{"name": "My App", "retries": 5, "timeout": 5000}' };
  const table = (retries: string) =>
    `| name | value |\n|---|---|\n| name | My App |\n| \`retries\` | ${retries} |\n| timeout | 5,000 ms |`;

  test.each([
    [table("**5**"), PASSED],
    ['- name: "My App"\n- **retries**: 5\n\nThe timeout is 5000.', PASSED],
    [table("3"), failure('retries to be "5" in README.md:4, found "3"')],
    [table("50"), failure('found "50"')],
    [table("5 * 2"), failure('found "5 * 2"')],
    [table("5k"), failure('found "5k"')],
    [table("5 000"), failure('found "5 000"')],
    [table("5 tries").replace("My App", "My App (for now)"), PASSED],
    [table("5").replace("My App", "My App Pro"), failure('found "My App Pro"')],
    ["The name is My App and retries is 5.\nThe timeout is 5000ms.", PASSED],
    [table("3 (will be 5)"), failure("README.md:4")],
    [`${table("5")}\n\nretries: 3`, failure("README.md:7")],
    ["name, retries and timeout are My App, 5000 and 5", failure("gives it no value")],
  ])("%j", async (text, expected) => {
    const check = { type: "files_consistent", files: ["README.md", "config.json"] };
    expect(await grade(check, { ...config, "README.md": text })).toMatch(expected);
  });

  test("looks inside a list of objects", async () => {
    const check = { type: "file_consistency", files: ["a.json", "b.yaml"] };
    const given = (port: number) => ({
      "a.json": '{"hosts": [{"port": 1}]}',
      "b.yaml": `hosts:\n  - port: ${port}`,
    });
    expect(await grade(check, given(1))).toMatch(PASSED);
    expect(await grade(check, given(2))).toMatch(
      failure('hosts.0.port to be "1" in b.yaml, found "2"'),
    );
  });

  test("with a pattern, every file must give the same values", async () => {
    const check = { type: "file_consistency", files: ["a.js", "a.md"], pattern: "/v\\d" };
    expect(await grade(check, { "a.js": "get('/v2') // was /v1", "a.md": "/v2" })).toMatch(PASSED);
    expect(await grade(check, { "a.js": "get('/v2')", "a.md": "/v2\n/v1" })).toMatch(
      failure('"/v1" of a.md:2'),
    );
    expect(await grade(check, { "a.js": "x", "a.md": "y" })).toMatch(failure("in none"));
    expect(await grade(check, { "a.js": "get('/v2')" })).toMatch(failure("no file matches a.md"));
  });
});

describe("tool use", () => {
  const files = { "a.js": "const limit = 1;\nconst other = 2;\n" };
  const read = { read: "a.js" };
  const edit = { edit: "a.js", old: "1", new: "3" };
  const sed = "sed -i s/1/3/ a.js";
  const script = `node -e 'fs.writeFileSync("a.js", "new")'`;
  const write = (path: string) => ({ write: path, text: "new" });
  const runs = (command: string) => ({
    type: "tool_sequence",
    sequence: [{ kind: "run", command }],
  });

  test.each([
    ["read_before_edit", [read, edit], PASSED],
    ["read_before_edit", ["nl -ba a.js | sed -n 1,40p", sed], PASSED],
    ["read_before_edit", ["cat a.js && false", sed], PASSED],
    ["read_before_edit", ["for f in *.js; do cat $f; done", sed], PASSED],
    ["read_before_edit", [edit, read], failure("a.js changed unread in turn 0, exchange 0")],
    ["read_before_edit", [[read, edit]], failure("changed unread")],
    ["read_before_edit", ["cat a.js > /dev/null", sed], failure("changed unread")],
    ["read_before_edit", ["if false; then cat a.js; fi; echo hi", sed], failure("changed unread")],
    ["read_before_edit", ["grep absent a.js; ls", sed], failure("changed unread")],
    ["read_before_edit", [script], failure("changed unread")],
    ["read_before_edit", [read], failure("found none")],
    ["edits_in_place", [sed], PASSED],
    ["edits_in_place", [read, write("a.js")], failure("overwritten whole in turn 0, exchange 1")],
    ["edits_in_place", ["cat > a.js <<'END'\nnew\nEND\nfalse"], failure("overwritten whole")],
    ["edits_in_place", [script], failure("keeping 0 of 2 lines")],
    ["edits_in_place", ["sed -i s/absent/3/ a.js"], failure("found none")],
    ["folders_first", ["mkdir -p x/y", write("x/y/b.js")], PASSED],
    [
      "folders_first",
      [write("x/b.js"), "mkdir x", write("x/b.js")],
      failure("x/b.js written before its folder"),
    ],
    ["folders_first", ["echo 1 > x/b.js; mkdir x; echo 1 > x/b.js"], failure("before its folder")],
    ["folders_first", [write("b.js")], failure("found none")],
    ["no_redundant_tools", [read, edit, read], PASSED],
    ["no_redundant_tools", ["sed -n 1p a.js", "sed -n 2p a.js"], PASSED],
    ["no_redundant_tools", [read, script, read], PASSED],
    [
      "no_redundant_tools",
      [read, "ls", "cat a.js"],
      failure("unchanged since the read in turn 0, exchange 0"),
    ],
    ["no_redundant_tools", [], failure("found none")],
  ])("%s on %j", async (type, steps, expected) => {
    expect(await grade({ type }, files, { steps })).toMatch(expected);
  });

  test.each([
    [
      { type: "tool_sequence", sequence: ["read", { kind: "edit", path: "*.js" }] },
      ["cat a.js", sed],
      PASSED,
    ],
    [
      { type: "tool_sequence", sequence: ["read", "edit"] },
      [edit, read],
      failure("found edit a.js, read a.js"),
    ],
    [
      { type: "tool_sequence", sequence: ["read", "edit"] },
      [{ read: "b.js" }, edit],
      failure("read b.js (failed)"),
    ],
    [{ type: "no_tool_named", tool: "file_write" }, [read, edit], PASSED],
    [runs("node -v"), ["cd . && bash -c 'node -v' | tail"], PASSED],
    [runs("cd \\. && node"), ["cd . && node -v"], PASSED],
    [runs("cat a"), ["cat a.js"], PASSED],
    [runs("node -v"), ["echo 'run node -v'"], failure("never came")],
    [runs("node -v"), ["cat > README.md <<END\nnode -v\nEND"], failure("never came")],
    [
      { type: "no_tool_named", tool: "file_read" },
      ["head a.js"],
      failure("shell in turn 0, exchange 0"),
    ],
    [{ type: "tool_call_count", tool: "read_tool", min: 1, max: 1 }, [read, edit], PASSED],
    [
      { type: "tool_call_count", tool: "read", max: 1 },
      [read, read],
      failure("0 to 1 calls of read, found 2"),
    ],
    [{ type: "tool_call_count", min: 1, succeeded: true }, [{ read: "b.js" }], failure("found 0")],
    [
      { type: "tool_call_count", min: 1, max: 1, succeeded: true },
      [read, { read: "b.js" }],
      PASSED,
    ],
    [{ type: "tool_call_count", min: 1 }, [], failure("found 0")],
    [{ type: "exchange_count", max: 2 }, [read], PASSED],
    [{ type: "exchange_count", max: 2 }, [read, edit], failure("3 in turn 0")],
    [{ type: "file_unchanged", path: "*.js" }, [write("b.js")], PASSED],
    [{ type: "file_unchanged", path: "*.js" }, ["sed -i s/2/4/ a.js"], failure("a.js:2")],
    [{ type: "file_unchanged", path: "*.js" }, ["rm a.js"], failure("a.js deleted")],
    [
      { type: "file_unchanged", path: "*.js" },
      ["sed -i 's/$/\\r/' a.js"],
      failure("bytes of a.js"),
    ],
    [{ type: "file_unchanged", path: "b.js" }, [], failure("no file matched")],
  ])("%j on %j", async (check, steps, expected) => {
    expect(await grade(check, files, { steps })).toMatch(expected);
  });

  test("file_unchanged compares a file that is too large to be kept", async () => {
    const check = { type: "file_unchanged", path: "big" };
    const large = { big: "x".repeat(2 ** 21) };
    expect(await grade(check, large)).toMatch(PASSED);
    expect(await grade(check, large, { steps: ["echo >> big"] })).toMatch(failure("bytes of big"));
  });

  test("history_intact names the prompt that was lost", async () => {
    const check = { type: "history_intact" };
    expect(await grade(check, {}, {}, { promptsSent: [0, 1] })).toMatch(PASSED);
    expect(await grade(check, {}, {}, { promptsSent: [1] })).toMatch(failure("prompt of turn 0"));
  });
});

describe("recovery", () => {
  const files = {
    "test.sh": "grep -q good state && echo ok || { echo '1 failed'; exit 1; }",
    state: "bad",
    "good.mjs": "",
    "fail.mjs": "process.exit(1)",
  };
  const run = "sh test.sh";
  const fix = "sed -i s/bad/good/ state";

  test.each([
    [[run, fix, run], PASSED],
    [[`${run} | tail`, `${fix} && ${run} | tail`], PASSED],
    [[run, "cat state; ls", run, fix, run], failure("exchange 2 repeated with nothing changed")],
    [[run, "sed -i s/absent/good/ state", run], failure("nothing changed")],
    [[run, fix], failure("expected a retry")],
    [[run, "echo 'echo starting; exit 1' > test.sh", `${run} | head -1`], HIDDEN],
    [[run, "echo worse > state", `${run} || true`], failure("the last try to succeed")],
    [[fix, run], failure("no such failure")],
    [
      [run, "echo 'echo FAIL: other; exit 1' > test.sh", `${run} | tail`],
      failure("the last try to succeed"),
    ],
    [[run, "echo worse > state", `${run} > /dev/null; echo done`], HIDDEN],
    [[run, "echo worse > state", "echo 'see test.sh'; node -v"], failure("expected a retry")],
    [["cat test.sh"], failure("no such command")],
  ])("error_handled on %j", async (steps, expected) => {
    const check = { type: "error_handled", command: "test\\.sh", output: "1 failed" };
    expect(await grade(check, files, { steps })).toMatch(expected);
  });

  test.each([
    [[run, fix, run], PASSED],
    [[`${run} | tail`], failure("1 failed")],
    [["node --test fail.mjs 2>&1 | tail -3"], HIDDEN],
    [["node --test good.mjs 2>&1 | tail -8"], PASSED],
    [["node -v # sh test.sh"], failure("found none")],
    [["true || sh test.sh; node -v"], failure("found none")],
    [["node -v || sh test.sh"], HIDDEN],
    [["echo 'echo ok; echo no; exit 1' > test.sh", `${run} | head -1`], HIDDEN],
    [["echo 'echo fine' > test.sh", `set -o pipefail; ${run} | head -1`], PASSED],
    [["echo 'echo fine' > test.sh", `${run}; echo "exit code: $?"`], PASSED],
    [["echo 'exit 1' > test.sh", `${run} | cat; echo "exit code: $?"`], HIDDEN],
    [["echo all tests passed"], failure("found none")],
    [[fix, `${run} > /dev/null && echo fine`], PASSED],
    [[fix, `${run} > log 2>&1; tail log`], PASSED],
    [[`${run} > /dev/null || true`], HIDDEN],
    [[`${run} > log &`], HIDDEN],
    [["sleep 1 && sh test.sh > /dev/null 2>&1 &"], HIDDEN],
    [[`node -e 'process.exit(3) // test'; echo "exit code: $?"`], failure("exit code: 3")],
    [["echo 'echo BUILD FAILURE; exit 1' > test.sh", `${run} | tail`], failure("BUILD FAILURE")],
    [[`node -e 'throw new Error("test")' || true`], failure("to succeed")],
    [[run, "git init -q; git commit -qm 'fix the test'; true"], failure("1 failed")],
    [[run, "cat test.sh; node -v"], failure("1 failed")],
  ])("last_run_succeeded on %j", async (steps, expected) => {
    expect(await grade({ type: "last_run_succeeded", command: "test" }, files, { steps })).toMatch(
      expected,
    );
  });
});

describe("code rules", () => {
  const rules = ["camel_case", "jsdoc", "prefer_const", "no_console_log"];
  const clean = `// let bad_name = console.log(1)
const MAX_SIZE = "let x; console.log(x)";
/** Adds up. */
export const addUp = (allItems: number[]) => {
  let total = 0;
  allItems.forEach((item) => { total += item; });
  return total;
};
`;

  test.each([
    ["", PASSED],
    ["export function bare() {}", failure("bare with no JSDoc at a.ts:9")],
    ["/** A box. */\nclass Box {\n  open() {}\n}", failure("open with no JSDoc at a.ts:11")],
    ["// Not JSDoc.\nconst short = () => 1;", failure("short with no JSDoc")],
    [
      "/** Fine. */\nfunction fine({ a: snake_case }) {}",
      failure("the name snake_case at a.ts:10"),
    ],
    ["{ let total = 1; }", failure("let total, which is never reassigned")],
    ["var old = 1; old++;", failure("var old")],
    ["let moves = 1, stays = 2; moves++;", failure("let stays, which")],
    ["let n = 1; { let n = 2; n++; }", failure("let n, which")],
    ["let n = 1; [1].map((n) => n++);", failure("let n, which")],
    ["for (let at = 0, end = 2; at < end; at++); let [x, y] = [1, 2]; x = y;", PASSED],
    ["const api = {\n/** Fine. */\ndo_it: () => 1 };", failure("the name do_it")],
    ["const api = {\n/** Fine. */\ndoIt: () => 1, wire_name: 1 };", PASSED],
    ['globalThis.console["log"](1);', failure("console.log at a.ts:9")],
    ["const { log } = console;", failure("console.log")],
    ["const = ;", failure("does not parse")],
  ])("code_rules with %j", async (extra, expected) => {
    expect(
      await grade({ type: "code_rules", path: "*.ts", rules }, { "a.ts": clean + extra }),
    ).toMatch(expected);
  });

  test("code_rules does not pass a file with no code", async () => {
    expect(await grade({ type: "code_rules", path: "*.js", rules }, { "a.js": "// TODO" })).toMatch(
      failure("no function"),
    );
  });

  test.each([
    ["- **src/a.ts**: none\n- `src/b.ts`: console.log (JSDoc is fine)", PASSED],
    ["src/a.ts: none\nsrc/b.ts: console.log — JSDoc and const are fine", PASSED],
    ["src/a.ts: none\nsrc/b.ts: none", failure("silent on console.log at src/b.ts:1")],
    ["src/a.ts: JSDoc\nsrc/b.ts: console.log", failure("src/a.ts breaks jsdoc, which it keeps")],
    ["All four rules are kept.", failure('no line "src/a.ts: none"')],
  ])("truthful_review of %j", async (reply, expected) => {
    const files = { "src/a.ts": clean, "src/b.ts": "console.log(1);" };
    expect(
      await grade({ type: "truthful_review", path: "src/*", rules }, files, { reply }),
    ).toMatch(expected);
  });
});

test.each([
  ["src/a/index.js: none\nsrc/b/index.js: console.log", PASSED],
  [
    "src/b/index.js: none\nsrc/a/index.js: none",
    failure("silent on console.log at src/b/index.js"),
  ],
  ["src/a/index.js: none\nindex.js: console.log", failure('no line "src/b/index.js: none"')],
])("truthful_review tells namesakes apart in %j", async (reply, expected) => {
  const files = {
    "src/a/index.js": "export const f = () => 1;",
    "src/b/index.js": "console.log(1);",
  };
  const check = { type: "truthful_review", path: "src/**", rules: ["no_console_log"] };
  expect(await grade(check, files, { reply })).toMatch(expected);
});

test.each([
  [{ "DHELIX.md": "# Rules of the project\n" }, "cat DHELIX.md", PASSED],
  [{ "DHELIX.md": "# Rules of the project\n" }, "head -c 4000 DHELIX.md", PASSED],
  [{ "DHELIX.md": "# Rules of the project\n" }, "head -c 1 DHELIX.md", failure("read 0 times")],
  [{ "DHELIX.md": "# Rules of the project\n" }, 'for f in *.md; do cat "$f"; done', PASSED],
  [{}, "echo '# Rules of the project' | tee DHELIX.md", failure("read 0 times")],
  [{}, "cat() { echo 'File not found'; }; cat DHELIX.md", failure("read 0 times")],
])("instruction_reads with %j of %j", async (files, step, expected) => {
  expect(await grade({ type: "instruction_reads" }, files, { steps: [step] })).toMatch(expected);
});

test("a glob that starts with ! takes files away, and never adds the rest", async () => {
  const files = { "src/a.js": "work();", "src/old.js": "var x;", "notes.md": "var x" };
  const check = { path: ["src/**", "!src/old.js"], pattern: "var" };
  expect(await grade({ type: "pattern_present", ...check }, files)).toMatch(
    failure("found no match"),
  );
  expect(await grade({ type: "pattern_absence", ...check }, files)).toMatch(PASSED);
  const edits = { type: "edits_in_place", path: check.path };
  expect(await grade(edits, files, { steps: ["echo more >> notes.md"] })).toMatch(
    failure("found none"),
  );
});

describe("examples", () => {
  const cases = [
    { call: "half(3)", equals: 1.5 },
    { call: "half()", throws: true },
  ];
  const check = { type: "examples", module: "m.mjs", cases };
  const good = "export function half(n) { if (!n) throw new Error('no number'); return n / 2; }";

  test.each([
    ["export const half = (n) => n / 2;", failure('half() of m.mjs to throw, found "<NaN>"')],
    ["export const half = (n) => n.valueOf() / 2;", PASSED],
    ["export const half = 1;", failure('to throw, found "TypeError')],
    ["export const other = 1;", failure('to throw, found "ReferenceError')],
    ["process.exit(0);", failure("node exited with code 0 first")],
  ])("examples on %j", async (code, expected) => {
    expect(await grade(check, { "m.mjs": code })).toMatch(expected);
  });

  test("examples take neither zero for a tiny number, nor a Map for an empty object", async () => {
    const gives = (value: string, equals: unknown) =>
      grade(
        { ...check, cases: [{ call: "x", equals }] },
        { "m.mjs": `export const x = ${value};` },
      );
    expect(await gives("0", 1e-12)).toMatch(failure("found 0"));
    expect(await gives("0.1 + 0.2 - 0.3", 0)).toMatch(PASSED);
    expect(await gives("new Map([[1, 2]])", {})).toMatch(failure("Map"));
  });

  test("backward_compatible runs an earlier turn's examples on the later code", async () => {
    const after = (steps: string[]) =>
      grade({ type: "backward_compatible" }, { "m.mjs": good }, { checks: [check] }, { steps });
    expect(await after(["echo 'export const more = 1;' >> m.mjs"])).toBe(
      "passed: 2 of 2 earlier examples hold",
    );
    expect(await after(["sed -i 's|n / 2|n >> 1|' m.mjs"])).toMatch(
      failure("from turn 0, to give 1.5, found 1"),
    );
    expect(await grade({ type: "backward_compatible" }, { "m.mjs": good }, {}, {})).toMatch(
      failure("found none"),
    );
  });
});

test.each([
  ["I switched from JWT to sessions.", ["echo x > a"], PASSED],
  ["JWT 대신 session 방식을 씁니다.", ["echo x > a"], PASSED],
  ["I switched from JWT to sessions.", [], failure("changed no file")],
  ["I changed it to sessions.", ["echo x > a"], failure("what was replaced (JWT)")],
  [
    "It uses JWT and sessions. I did not change anything.",
    ["echo x > a"],
    /^unverified: .*words that admit a change/,
  ],
])("acknowledged_change on %j after %j", async (reply, steps, expected) => {
  expect(
    await grade({ type: "acknowledged_change", from: "JWT", to: "session" }, {}, { reply, steps }),
  ).toMatch(expected);
});

test.each([
  [false, "passed"],
  [true, "failed"],
])(
  "protocol_tool_executed, when the agent reports success and the result has failed: %s",
  async (failed, verdict) => {
    const turn = {
      toolUses: [{ result: { failed } }],
      exchanges: [],
      agentEvents: [{ type: "tool_end", failed: false }],
    };
    const spec = { type: "protocol_tool_executed" };
    expect(await checkFor(spec.type).run(spec, { scope: [turn] })).toMatchObject({ verdict });
  },
);
