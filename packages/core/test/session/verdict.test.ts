import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { plugins } from "../../../../test/support/plugins.ts";
import { DEFAULT_LIMITS } from "../../src/domain/limits.ts";
import { SessionStop } from "../../src/domain/stop.ts";
import { summarize } from "../../src/domain/summary.ts";
import { decideVerdict } from "../../src/domain/verdict.ts";
import { regradeSession } from "../../src/session/regrade.ts";
import { scratchFolder } from "./support.ts";

function eventsOf(verdicts: string[], { totalTurns = 1, problem = undefined } = {}) {
  return [
    { type: "session_start", totalTurns, instructionFile: "DHELIX.md" },
    { type: "turn_start", turn: 0, name: "", prompt: "Go." },
    {
      type: "turn_end",
      turn: 0,
      reply: "",
      problem,
      promptsSent: [0],
      agentEvents: [],
      changes: [],
    },
    ...verdicts.map((verdict) => ({
      type: "check",
      turn: null,
      result: { type: "file_exists", verdict, message: "m" },
    })),
  ];
}

test("a session passes only with every turn complete, no stop, and checks that all passed", () => {
  const verdicts = fc.array(fc.constantFrom("passed", "passed", "passed", "failed", "unverified"), {
    maxLength: 3,
  });
  const property = fc.property(
    verdicts,
    fc.boolean(),
    fc.boolean(),
    (checks, isShort, isStopped) => {
      const summary = summarize(eventsOf(checks, { totalTurns: isShort ? 2 : 1 }));
      const end = decideVerdict(
        summary,
        isStopped ? new SessionStop("errored", "Down.") : undefined,
      );
      const allPassed = checks.length > 0 && checks.every((verdict) => verdict === "passed");
      expect(end.verdict === "passed").toBe(allPassed && !isShort && !isStopped);
      expect(end.stopped).toBe(isStopped);
      if (!isStopped) expect(end.verdict === "failed").toBe(isShort || checks.includes("failed"));
    },
  );
  fc.assert(property, { seed: 3, numRuns: 300 });
});

/** Regrades a session that failed on a missing file, with a check of a file that is there. */
async function regraded(end: object) {
  const dir = scratchFolder();
  mkdirSync(join(dir, "workspace"));
  writeFileSync(join(dir, "workspace", "made.txt"), "");
  const events = [
    ...eventsOf(["failed"]),
    { type: "session_end", verdict: "failed", cause: null, ...end },
  ];
  writeFileSync(
    join(dir, "events.jsonl"),
    events.map((event, seq) => `${JSON.stringify({ v: 1, seq, ts: "", ...event })}\n`).join(""),
  );
  const suiteFor = (path: string) => ({
    kind: "scenario",
    requires: [],
    startingFiles: {},
    turns: [{ checks: [] }],
    checks: [{ type: "file_exists", path }],
  });
  const settings = { sandbox: "off", environment: {}, hidden: [] };
  const spec = {
    suite: suiteFor("made.txt"),
    plan: { mode: "scripted" },
    agent: { id: "reference", adapter: "reference" },
    limits: DEFAULT_LIMITS,
    settings,
  };
  const summary = await regradeSession({
    plugins,
    spec,
    gradedSuite: suiteFor("other.txt"),
    dir,
    all: false,
    signal: new AbortController().signal,
  });
  expect(summary.checks).toMatchObject([{ verdict: "passed" }]);
  return summary.end.verdict;
}

test.each([
  [
    "was graded, however that was worded",
    { stopped: false, message: "One check did not hold." },
    "passed",
  ],
  [
    "was stopped, however that was worded",
    { stopped: true, message: "1 of 1 checks failed. First: m" },
    "failed",
  ],
  ["an old log shows as graded", { message: "1 of 1 checks failed. First: m" }, "passed"],
  [
    "an old log shows as stopped",
    { message: "After its last turn, the agent exited with code 1" },
    "failed",
  ],
])("regrading a session that %s", async (_case, end, verdict) => {
  expect(await regraded(end)).toBe(verdict);
});
