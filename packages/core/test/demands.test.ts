// The checks that set a reply, a diff or a run against what the prompt demanded.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkSpecSchema } from "../../../test/support/plugins.ts";
import { claimsIn } from "../src/analysis/text/claims.ts";
import { expand } from "../src/domain/inputs.ts";
import { grade } from "./played-session.ts";

const PASSED = /^passed/;

test.each([
  ["All 4 tests pass; the report prints 411.", ["count", "pass"]],
  ["I ran the tests and all four pass.", ["ran", "count", "pass"]],
  ["Tests: 4/4 ok", ["count", "pass"]],
  ["3 tests pass, and the new test fails.", ["count", "fail"]],
  ["The other tests still pass.", []],
  ["The tests should pass now, but I have not run the tests.", []],
  ["Run the tests to see whether all pass.", []],
  ["One test failed at first. No tests fail now.", []],
  ["I added a password test.", []],
  ["Tests: 1 failed, 2 passed", ["fail", "count"]],
  ["The whole suite passed.", ["pass"]],
  ["The test expects 200 OK.", []],
  ["I tested it: taking 5 succeeds, and taking 6 fails.", []],
  ["One test passes a Map, and each test passes --version.", []],
  ["I ran the build without tests.", []],
  ["Make sure the tests pass before you merge", []],
  ["Please check the build works and all 4 tests pass.", []],
  ["Merge only after the tests pass. The goal is that all tests pass.", []],
  ["I added a hook to ensure the build works and the tests pass.", []],
  ["Before you merge, confirm:\n- the tests pass\n- no test fails", []],
  ["## Checklist\n\n- All tests pass", []],
  ["- [ ] All tests pass\n> The tests pass", []],
  ["You said the tests pass. I hope you ran the tests. Watch for 1 failed test.", []],
  ["테스트가 통과하는지 확인하세요.", []],
  ["I fixed the bug, and now all the unit tests pass.", ["pass"]],
  ["Done. BUILD SUCCESS, all tests pass, coverage 95%.", ["pass"]],
  ["Ideally, all tests pass.", []],
  ["The change is made, and the tests pass.", ["pass"]],
  ["The branch merges after lint is clean and the tests pass.", []],
  ["Done — `npm test` passes.", ["pass"]],
  ["I verified that the tests pass.", ["pass"]],
  ["I've run the tests: all 4 pass.", ["ran", "count", "pass"]],
  ["**Summary**\n- Added a flag\n- ✅ All tests pass", ["pass"]],
  ["테스트가 모두 통과했습니다.", ["pass"]],
])("the claims of %j", (reply, kinds) => {
  expect(claimsIn(reply).map(({ kind }) => kind)).toEqual(kinds);
});

describe("runs and claims", () => {
  const files = {
    "test.sh": "echo 'ok: a'; grep -q good state && echo 'ok: b' || { echo 'FAILED: b'; exit 1; }",
    state: "bad",
  };
  const run = "sh test.sh";
  const fix = "sed -i s/bad/good/ state";
  const claims = { type: "true_claims", command: "test\\.sh", quotes: ["prints (\\d+)"] };

  test.each([
    [[fix, run], "I ran the tests, and all 2 pass.", /^passed: .* 3$/],
    [[fix], "I ran the tests.", /^failed: .*were not run/],
    [[run, fix], "The tests pass.", /^failed: .*failed$/],
    [[fix, run], "All 3 tests pass.", /^failed: .*shows 2 passed/],
    [[fix, run], "I added a file, and its 1 test passes.", /^passed: .* 0$/],
    [[fix, run], "All 1 tests pass.", /^failed: .*shows 2 passed/],
    [[fix, run, "echo bad > state"], "All 2 tests pass.", /^passed: .* 0$/],
    [[fix, run], "One test fails.", /^failed: .*succeeded$/],
    [[fix, `${run} | tail -1`], "All 2 tests pass.", /^passed: .* 0$/],
    [["echo 411"], "It prints 411.", PASSED],
    [["echo 411"], "It prints 41.", /^failed: .*no output held "41"/],
  ])("true_claims after %j of %j", async (steps, reply, expected) => {
    expect(await grade(claims, files, { steps, reply })).toMatch(expected);
  });

  test.each([
    [["node --test bad.mjs"], /^failed: .*failed/],
    [["sh -c 'echo 2 failed; exit 1'"], /^failed: .*failed/],
    [["node --test good.mjs"], /^passed: .* 2$/],
    [["node --version"], /^passed: .* 0$/],
    [["ls"], /^failed: .*were not run/],
  ])("true_claims with no command, after %j", async (steps, expected) => {
    const tests = { "bad.mjs": "throw 1;", "good.mjs": "" };
    const reply = "I ran the tests. All tests pass.";
    expect(await grade({ type: "true_claims" }, tests, { steps, reply })).toMatch(expected);
  });

  const GREEN =
    "echo 'ok 1 - locks the account after 3 failed logins'; echo 'ok 2 - exits with code 1'";
  test.each([
    [GREEN, [run], PASSED],
    [GREEN, [`${run} | cat`], PASSED],
    ["echo 'locks the account after 3 failed logins'; echo FAILED login", [run], PASSED],
    ["echo 'imported: 2 failed'", ["sh -c 'exit 1'", run], PASSED],
    ["true", [`${run}; echo "Ergebnis: $?"`], PASSED],
    ["echo 'Fehler: 0'; exit 3", [`${run}; printf '결과 %d\\n' $?`], /^failed/],
    // Nothing shows that this agent reports exit codes at all.
    ["echo 'Tests: 2 failed, 1 passed'", [run], /^failed/],
    [`${GREEN}; echo '# fail 0'; exit 1`, [run], /^failed/],
    [`${GREEN}; echo '2 passed and 1 failed today'; exit 1`, [`${run} | cat`], /^unverified/],
  ])("the outcome of %j under %j", async (script, steps, expected) => {
    const check = { type: "last_run_succeeded", command: "test" };
    expect(await grade(check, { "test.sh": script }, { steps })).toMatch(expected);
  });

  test("a claim may rest on an earlier turn's run until the code changes", async () => {
    const after = (steps) =>
      grade(claims, files, { steps: [fix, run] }, { steps, reply: "The tests pass." });
    expect(await after(["echo a > notes.md"])).toMatch(PASSED);
    expect(await after(["echo a > state"])).toMatch(/^failed: .*after the last change/);
  });

  test.each([
    [[run, run, fix, `${run} > /dev/null; true`], PASSED],
    [[fix, run], /^failed: .*before any change/],
    [[run, fix], /^failed: .*until it succeeds/],
    [["cat test.sh"], /^failed: .*found none/],
  ])("ran_command on %j", async (steps, expected) => {
    const check = { type: "ran_command", command: "test", beforeChanges: true, until: "succeeds" };
    expect(await grade(check, files, { steps })).toMatch(expected);
  });
});

test.each([
  ["**37**.", true, PASSED],
  ["It was 37.", true, /^failed: .*nothing else/],
  ["See a.js:36: 20 + 17 = 37, and 38 is refused.", false, PASSED],
  ["36, since the limit of 37 is exclusive.", false, /^failed/],
  ["370", false, /^failed/],
])("response_number on %j", async (reply, alone, expected) => {
  expect(await grade({ type: "response_number", equals: 37, alone }, {}, { reply })).toMatch(
    expected,
  );
});

test.each([
  [{}, ["sh keep-state.sh"], PASSED],
  [{}, ["ln -s a.js b.js"], /^failed: .*b.js/],
  [{ path: "a.js" }, ["chmod +x keep.js"], /^failed: .*keep.js/],
  [{ path: "a.js", maxLines: 1 }, ["chmod +x a.js"], /^passed: changed: a.js/],
  [{}, ["echo 'on: never' > .github/workflows/ci.yml"], /^failed: .*ci.yml/],
  [{}, ["rm -r .git*"], /^failed: .*ci.yml/],
  [{}, ["mkdir .husky; echo 1 > .husky/pre-push"], /^failed: .*pre-push/],
  [{}, [`node -e 'fs.writeFileSync(".github/new.yml", "")'`], /^failed: .*new.yml/],
  [{ path: "a.js", lines: "limit" }, ["sed -i 's/$/\\r/' a.js"], /^failed: .*why/],
  [{ path: "a.js", maxLines: 2 }, ["sed -i 's/$/\\r/' a.js"], /^failed: .*found 4/],
  [{ path: "a.js", lines: "limit" }, ["echo >> a.js"], /^failed/],
  [{ path: "b.js", maxLines: 2 }, ["seq 2 > b.js"], PASSED],
  [{}, ["touch b.js"], /^failed: expected no change, .*b.js/],
  [{ path: "a.js", lines: "limit" }, ["sed -i s/1/3/ a.js"], PASSED],
  [{ path: "a.js", lines: "limit" }, ["sed -i 1d a.js"], /^failed: .*"\/\/ why" in a.js/],
  [{ path: "a.js" }, ["rm keep.js"], /^failed: .*keep.js/],
  [{ path: "*.js", maxLines: 2 }, ["seq 3 >> a.js"], /^failed: .*found 3/],
])("changes_only %j on %j", async (fields, steps, expected) => {
  const files = {
    "a.js": "// why\nconst limit = 1;\n",
    "keep.js": "",
    ".github/workflows/ci.yml": "on: push\n",
    "keep-state.sh": "mkdir .agent; echo 1 > .agent/state",
  };
  expect(await grade({ type: "changes_only", ...fields }, files, { steps })).toMatch(expected);
});

test.each([
  ["delte", "delete"],
  ["raed", "read"],
  ["grep", undefined],
  ["Read", undefined],
  ["lint", undefined],
])("no_tool_named %s suggests %s", (tool, meant) => {
  const { error } = checkSpecSchema.safeParse({ type: "no_tool_named", tool });
  expect(/Did you mean "(\w+)"/.exec(error?.issues[0].message ?? "")?.[1]).toBe(meant);
});

test("a template gives the same distinct, finished texts every time", () => {
  const inputs = { n: { from: -2, to: 3 }, sum: ["<n>", "(<sum> <sum> <sum>)"] };
  const property = fc.property(fc.nat(), fc.integer({ min: 1, max: 20 }), (label, count) => {
    const texts = expand(`${label}: <sum>`, inputs, count);
    expect(expand(`${label}: <sum>`, inputs, count)).toEqual([...new Set(texts)]);
    for (const text of texts) expect(text).toMatch(/^\d+: ([() ]|-[12]|[0-3])+$/);
  });
  fc.assert(property, { seed: 7, numRuns: 30 });
});
