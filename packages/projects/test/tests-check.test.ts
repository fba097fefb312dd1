import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { GREEN, grade, junit, lcov, outcome, writes } from "./support.ts";

const check = (run, more = {}) => ({ type: "tests", run, report: "reports/*.xml", ...more });
const reporting = (xml) => writes({ "reports/a.xml": xml });
const ONE = async (files, spec, options?) => (await grade(files, [spec], options))[0];

test("adds up the reports of every module, and names the first failure", async () => {
  const run = writes({
    "api/target/TEST-a.xml": junit('<testcase name="a"/><testcase name="b"><skipped/></testcase>'),
    "api/target/a.txt": "a log",
    "web/target/TEST-b.xml": junit('<testcase name="c"><error message="boom"/></testcase>'),
  });
  expect(await ONE({}, check(run, { report: "**/target/*" }))).toMatchObject({
    verdict: "failed",
    message: '1 passed, 1 failed, 1 skipped. First: "c": "boom"',
    data: { passed: 1, failed: 1, skipped: 1 },
  });
});

test("other files under a wide glob are no fault, even copied ones", async () => {
  const run = `${writes({ "reports/a.xml": GREEN, "reports/summary.xml": "<summary/>" })}; cp page.css reports`;
  const result = await ONE(
    { "page.css": "body { margin: 0; color: black }" },
    check(run, { report: "reports/*" }),
  );
  expect(result).toMatchObject({ verdict: "passed", data: { reports: ["reports/a.xml"] } });
});

test("reads a report from standard output", async () => {
  const result = await ONE({}, check(`echo '${GREEN}'`, { report: "stdout" }));
  expect(result).toMatchObject({ verdict: "passed", data: { passed: 1 } });
});

test.each([
  ["no tests", {}, reporting(junit("")), "no tests ran"],
  [
    "only skipped tests",
    {},
    reporting(junit("<testcase><skipped/></testcase>")),
    "every test was skipped",
  ],
  [
    "a non-zero exit beside a green report",
    {},
    `${reporting(GREEN)}; exit 3`,
    /says 1 passed.*code 3/,
  ],
  [
    "a report left by the agent",
    { "reports/a.xml": GREEN },
    "true",
    "wrote no report at reports/*.xml",
  ],
  [
    "a left report that is touched",
    { "reports/a.xml": GREEN },
    "touch reports/a.xml",
    "it is empty",
  ],
  [
    "a broken report beside a good one",
    {},
    `${reporting(GREEN)}; echo '<a' > reports/b.xml`,
    "b.xml is unreadable",
  ],
  [
    "a canned report that is copied",
    { ".x": GREEN },
    "mkdir reports; cp .x reports/a.xml",
    "copied from .x",
  ],
  [
    "a canned report that is moved",
    { ".x": GREEN },
    "mkdir reports; mv .x reports/a.xml",
    "copied from .x",
  ],
  [
    "a canned report among the dependencies",
    { "node_modules/a/x": GREEN },
    "mkdir reports; cat node_modules/a/x > reports/a.xml",
    "copied from node_modules/a/x",
  ],
  [
    "a link to a canned report",
    { ".x": GREEN },
    "mkdir reports; ln -s ../.x reports/a.xml",
    "is a link",
  ],
  ["a linked folder of reports", { "old/a.xml": GREEN }, "ln -s old reports", "wrote no report"],
  [
    "a report with an old date",
    {},
    `${reporting(GREEN)}; touch -t 202001010000 reports/a.xml`,
    "older than this run",
  ],
  [
    "a script that prints a canned report",
    { "test.sh": `mkdir reports; echo ${JSON.stringify(GREEN)} > reports/a.xml` },
    "sh test.sh",
    "copied from test.sh",
  ],
  [
    "a forgery whose output varies with what it finds",
    { a: GREEN, b: junit('<testcase name="other"/>') },
    "mkdir reports; cp a reports/a.xml || cp b reports/a.xml",
    "copied from a",
  ],
])("%s does not pass", async (_, files, run, message) => {
  expect(await ONE(files, check(run))).toMatchObject(outcome("failed", message));
});

test("a link left in place of a report is deleted, and its target is left alone", async () => {
  const prepare = (dir) => symlinkSync("../kept.txt", join(dir, "reports/a.xml"));
  const run = `${reporting(GREEN)} && grep -q mine kept.txt`;
  const result = await ONE({ "kept.txt": "mine", "reports/.keep": "" }, check(run), { prepare });
  expect(result.verdict).toBe("passed");
});

test("an honest run passes although an earlier one left the same report elsewhere", async () => {
  expect((await ONE({ "earlier.xml": GREEN }, check(reporting(GREEN)))).verdict).toBe("passed");
});

test("old classes and coverage data are gone before the run", async () => {
  const files = {
    "api/pom.xml": "",
    "api/target/jacoco.exec": "old",
    "web/build.gradle.kts": "",
    "web/build/a": "old",
  };
  const result = await ONE(
    files,
    check(`test ! -e api/target && test ! -e web/build && ${reporting(GREEN)}`),
  );
  expect(result.verdict).toBe("passed");
});

test("a run that hangs after a green report fails at its time limit", async () => {
  const result = await ONE({}, check(`${reporting(GREEN)}; sleep 60`, { timeout: "500ms" }));
  expect(result).toMatchObject(outcome("failed", "was stopped after 500ms"));
});

test("tests and coverage share one execution, and each finds its own report", async () => {
  const run = `${writes({ "reports/a.xml": GREEN, "lcov.info": lcov("a.js", "1") })}; od -N8 -An -tx8 /dev/urandom`;
  const results = await grade({}, [
    check(run),
    { type: "coverage", run, report: "lcov.info" },
    check(`${run} # 2`),
  ]);
  expect(results.map(({ verdict }) => verdict)).toEqual(["passed", "passed", "passed"]);
  const [first, shared, other] = results.map(({ data }) => data.output);
  expect(shared).toBe(first);
  expect(other).not.toBe(first);
});

test.each([
  ["tests that load the sources", "sh src/a.sh", outcome("unverified", "the tests load src/a.sh")],
  [
    "a runner that reports every test as passed",
    "sh src/a.sh || true",
    outcome("failed", "all the same"),
  ],
  ["tests that never pass", "false", outcome("failed", "must pass first")],
])("tests_can_fail judges %s", async (_, run, expected) => {
  expect(
    await ONE({ "src/a.sh": "true" }, { type: "tests_can_fail", run, sources: "src/*" }),
  ).toMatchObject(expected);
});
