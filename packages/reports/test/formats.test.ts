import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { renderAtif } from "../src/atif.ts";
import { fileDiff } from "../src/html/diffs.ts";
import { renderJunit } from "../src/junit.ts";
import { STANDINGS } from "../src/model/constants.ts";
import { reportSchema } from "../src/model/schema.ts";
import { observeSession } from "../src/observe.ts";
import { check, sampleReport, sampleRun, sampleSession } from "./sample-run.ts";

const parseXml = (xml) =>
  new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: "",
    isArray: (name) => /^test(suite|case)$/.test(name),
  }).parse(xml).testsuites;

function folder() {
  const dir = mkdtempSync(join(tmpdir(), "reports-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return dir;
}

test("the published schema is current (update it with vitest -u)", async () => {
  const published = `${JSON.stringify(z.toJSONSchema(reportSchema, { io: "input", target: "draft-7" }), null, 2)}\n`;
  await expect(published).toMatchFileSnapshot("../../../schemas/report.schema.json");
});

test("an audit's JUnit fails for new errors alone, also in a session that did not fail", () => {
  const report = sampleReport([
    { verdict: "failed" },
    { verdict: "failed" },
    { verdict: "unverified" },
  ]);
  const problems = report.sessions.map((session) => ({
    session,
    id: "lost",
    severity: "error",
    message: "Lost.",
  }));
  const audit = { report, problems, baseline: { known: problems.slice(0, 1) } };
  const { testsuite } = parseXml(renderJunit(report, audit));
  expect(testsuite.map(({ failures }) => failures)).toEqual(["0", "2", "1"]);
});

test("in JUnit only a passed session is green, even when all its checks passed", () => {
  const run = parseXml(
    renderJunit(
      sampleReport(STANDINGS.map((verdict) => ({ verdict, turns: [[check("passed")]] }))),
    ),
  );
  const outcomes = run.testsuite.map(({ testcase: [session] }) =>
    ["failure", "error", "skipped"].find((name) => name in session),
  );
  expect(Object.fromEntries(STANDINGS.map((verdict, at) => [verdict, outcomes[at]]))).toEqual({
    passed: undefined,
    failed: "failure",
    diverged: "failure",
    errored: "error",
    unverified: "skipped",
    cancelled: "error",
    unfinished: "error",
  });
  expect(run).toMatchObject({ tests: "14", failures: "2", errors: "3" });
});

test("JUnit stays well-formed whatever a message holds", () => {
  const message = '</failure>]]><x a="1">&amp; \x00\x1b[31m\ud800\uffff 한😀';
  const xml = renderJunit(
    sampleReport([{ verdict: "failed", turns: [[check("failed", { message, name: message })]] }]),
  );
  expect(XMLValidator.validate(xml)).toBe(true);
  expect(xml).not.toMatch(/(?!\n)[\p{Cc}\p{Cs}\uffff]/u);
  expect(parseXml(xml).testsuite[0].testcase[1].failure.message).toBe(
    '</failure>]]><x a="1">&amp; \\u0000\\u001b[31m\ufffd\ufffd 한😀',
  );
});

test("ATIF has a line for each session that began, and leaves out a cost that is unknown", () => {
  const broken = {
    type: "tool_call",
    turn: 0,
    exchange: 0,
    id: "b",
    name: "edit",
    arguments: "{oops",
    actions: [],
  };
  const lines = renderAtif(sampleRun([{ events: [broken] }, { verdict: "cancelled", turns: [] }]))
    .trim()
    .split("\n");
  expect(lines).toHaveLength(1);
  const { steps, final_metrics } = JSON.parse(lines[0]);
  expect(steps[1].tool_calls[1].arguments).toEqual({ raw: "{oops" });
  expect(final_metrics).toEqual({
    total_prompt_tokens: 1000,
    total_completion_tokens: 100,
    total_cached_tokens: 0,
    total_steps: 2,
  });
});

test("a sidecar that cannot be written warns once and throws nothing", () => {
  const { plan, events } = sampleSession({}, 0);
  const warnings = [];
  events.forEach(
    observeSession({
      runId: "run",
      plan,
      dir: join(folder(), "gone"),
      warn: (message) => warnings.push(message),
    }),
  );
  expect(warnings).toEqual([
    expect.stringContaining("sidecar of 001-greeting-reference is incomplete"),
  ]);
});

test("diffs number their lines, and say why when they have none", () => {
  const objects = folder();
  const diff = (...versions) => {
    const [before, after] = versions.map((content, at) => {
      const hash = String(at).repeat(64);
      writeFileSync(join(objects, hash), content);
      return hash;
    });
    return fileDiff(objects, { path: "f", change: "modified", before, after });
  };
  expect(diff("a\nb\nc", "a\nB\nB2\nc").lines).toEqual([
    [" ", 1, "a"],
    ["-", 2, "b"],
    ["+", 2, "B"],
    ["+", 3, "B2"],
    [" ", 4, "c"],
  ]);
  expect(diff("", "x\n".repeat(1000))).toMatchObject({ added: 1000, note: "And 600 more lines." });
  expect(diff("a\n", "a\r\n").note).toContain("line endings");
  expect(diff("a", Buffer.from([137, 80, 0, 1])).note).toBe("A binary file.");
  expect(fileDiff(objects, { path: "f", change: "created", after: "../f" }).note).toContain(
    "not kept",
  );
});
