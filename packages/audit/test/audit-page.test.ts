import { problemsOf } from "@dhelix-e2e/reports";
import { expect, test } from "vitest";
import { EMPTY_BASELINE, lostDrills, matchBaseline, updatedBaseline } from "../src/baseline.ts";
import { renderAuditPage } from "../src/page.ts";
import { auditExitCode } from "../src/problems.ts";

const finding = (rule, severity = "error") => ({
  rule,
  severity,
  turn: 0,
  exchange: 1,
  message: "It is wrong.",
});

function session(suite, verdict, more = {}) {
  const turns = [{ status: "completed", checks: [] }];
  const checks = verdict === "failed" ? [{ type: "no_findings", verdict, message: "found" }] : [];
  const message = "1 of 1 checks failed. First: found";
  const who = { agent: "mine", agentVersion: "1", reproduce: `again ${suite}` };
  return {
    id: suite,
    suite,
    verdict,
    message,
    turns,
    totalTurns: 1,
    checks,
    findings: [],
    ...who,
    ...more,
  };
}

function auditOf(sessions, known?) {
  const problems = sessions.flatMap(problemsOf);
  const baseline = known && { path: "known.json", ...matchBaseline({ known }, sessions, problems) };
  return {
    subject: "drill",
    report: { sessions, usage: {}, missingAgents: [] },
    problems,
    baseline,
  };
}

const entry = (drill, problem, more = {}) => ({ agent: "mine", drill, problem, ...more });
const broken = (suite) => session(suite, "failed", { findings: [finding("call-unanswered")] });
const inapplicable = session("c", "unverified", { notApplicable: "it has no such tool" });

test.each([
  [
    "a warning",
    [session("a", "passed", { findings: [finding("summary-unused", "warning")] })],
    undefined,
    0,
  ],
  ["an error", [broken("a")], undefined, 1],
  ["a known error", [broken("a")], [entry("a", "call-unanswered")], 0],
  ["a known rule in another drill", [broken("a"), broken("b")], [entry("a", "call-unanswered")], 1],
  [
    "a drill that fails on a warning",
    [session("a", "failed", { findings: [finding("prefix-rewritten", "warning")] })],
    [],
    1,
  ],
  ["an agent that never started", [session("a", "errored")], [entry("a", "stopped")], 1],
  ["a drill that does not apply", [session("a", "passed"), inapplicable], undefined, 0],
  ["no drill that applies", [inapplicable], undefined, 2],
])("the exit code after %s", (_name, sessions, known, code) => {
  expect(auditExitCode(auditOf(sessions, known))).toBe(code);
});

test("an update keeps notes, and all that the audit did not get to try", () => {
  const stoppedEarly = session("b", "failed", { message: "It crashed.", turns: [], checks: [] });
  const sessions = [session("a", "passed"), stoppedEarly, inapplicable, broken("d")];
  const untried = [
    entry("b", "history-lost"),
    entry("c", "stopped"),
    entry("a", "stopped", { agent: "other" }),
  ];
  const noted = entry("d", "call-unanswered", { note: "Issue 7" });
  const baseline = { ...EMPTY_BASELINE, known: [entry("a", "stopped"), noted, ...untried] };
  const problems = sessions.flatMap(problemsOf);
  const { known } = updatedBaseline(
    baseline,
    matchBaseline(baseline, sessions, problems),
    problems,
    sessions,
  );
  expect(new Set(known)).toEqual(
    new Set([noted, ...untried, entry("b", "stopped", { reason: expect.any(String) })]),
  );
});

test("a stop is known only for its own reason, which an update adds to a version 1 entry", () => {
  const stopped = (message) => [session("a", "failed", { message, checks: [] })];
  const crash = (error) =>
    stopped(`Turn 0 did not complete: the agent exited with code 1:\n${error}`);
  const first = crash("Error: cannot open /tmp/a1/x after 31ms\nlog line");
  const old = { formatVersion: 1, known: [entry("a", "stopped", { note: "Mine" })] };
  expect(auditExitCode(auditOf(first, old.known))).toBe(0);

  const { known } = updatedBaseline(old, { mended: [] }, first.flatMap(problemsOf), first);
  expect(known).toMatchObject([{ note: "Mine", reason: expect.stringContaining("cannot open") }]);
  const codeFor = (sessions) => auditExitCode(auditOf(sessions, known));
  expect(codeFor(crash("Error: cannot open /tmp/zz/x after 7ms\nanother line"))).toBe(0);
  expect(codeFor(crash("TypeError: reply is undefined"))).toBe(1);
  expect(codeFor(stopped("Turn 0 ran past its limit of 30s."))).toBe(1);
  expect(codeFor(stopped(first[0].message.replace("Turn 0", "Turn 1")))).toBe(1);
});

test("a drill that no longer applies is a new problem, until the next update", () => {
  const update = (baseline, sessions) => updatedBaseline(baseline, { mended: [] }, [], sessions);
  const first = update(EMPTY_BASELINE, [session("a", "passed"), session("c", "passed")]);
  expect(lostDrills(first, [inapplicable])).toMatchObject([{ severity: "error" }]);
  const second = update(first, [inapplicable]);
  expect(second.applied).toEqual({ mine: ["a"] });
  expect(lostDrills(second, [inapplicable])).toEqual([]);
  expect(lostDrills(EMPTY_BASELINE, [inapplicable])).toEqual([]);
});

test("one bug is one entry, however many drills it kills", () => {
  const dead = (suite) => ({ ...broken(suite), message: "The service refused turn 1." });
  const page = renderAuditPage(auditOf([dead("a"), dead("b"), inapplicable]));
  expect(page.match(/^### .*/gm)).toEqual(["### 1. call-unanswered"]);
  expect(page).toContain("Seen in 2 drills: a, b.");
  expect(page).toContain("- c (mine): it has no such tool");
});

test("a time-out or a crash is reported as that, and not as the drill's harm", () => {
  const drill = { description: "It must hold.", harm: "Files are lost." };
  const pageOf = (stoppedBy) =>
    renderAuditPage(auditOf([session("a", "failed", { drill, stoppedBy, message: "Stopped." })]));
  expect(pageOf(undefined)).toContain(drill.harm);
  expect(pageOf("time_limit")).toContain("ran out of time");
  expect(pageOf("crash")).toContain("crashed");
  expect(pageOf("time_limit") + pageOf("crash")).not.toContain(drill.harm);
});
