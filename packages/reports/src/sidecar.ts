import type { JsonObject } from "@dhelix-e2e/base";
import {
  type CheckResult,
  decidingChecks,
  type SessionEvent,
  type SessionPlan,
  type SessionSummary,
} from "@dhelix-e2e/core";
import { sessionReport } from "./build/report.ts";
import { hasPassed } from "./model/sessions.ts";

export const SIDECAR_FILE = "sidecar.jsonl";
const SIDECAR_FORMAT_VERSION = 1;

/** These names are stable. */
type EventName =
  | "suite_start"
  | "phase_start"
  | "pass"
  | "fail"
  | "assert"
  | "artifact"
  | "db_snapshot"
  | "suite_end";

/** A phase is `setup`, `turn-0` and so on, or `final`. */
type Entry = [phase: string, event: EventName, message: string, data: JsonObject];

const phaseOf = (turn: number | null): string => (turn === null ? "final" : `turn-${turn}`);

/** An unverified or advisory check is only an assert, and neither a pass nor a fail. */
function checkEntries(
  phase: string,
  { type, name, verdict, message, advisory, data = {} }: CheckResult,
): Entry[] {
  const isCompared = "expected" in data && "actual" in data;
  const expected = isCompared ? data.expected : "passed";
  const actual = isCompared ? data.actual : verdict;
  const check = name ?? type;
  const assertion: Entry = [
    phase,
    "assert",
    message,
    { check, expected, actual, match: verdict === "passed" },
  ];
  if (verdict === "unverified" || advisory) return [assertion];
  return [assertion, [phase, verdict === "passed" ? "pass" : "fail", message, { check, type }]];
}

function endEntries(plan: SessionPlan, summary: SessionSummary): Entry[] {
  const session = sessionReport(plan, summary);
  const { verdict, message, usage } = session;
  const checks = decidingChecks(summary);
  const failed = checks.filter((check) => check.verdict === "failed").length;
  // A reader that only counts fails must not take a timeout or a divergence for a clean run.
  const isStopped = failed === 0 && verdict !== "passed" && verdict !== "unverified";
  const totals = {
    pass: checks.filter(hasPassed).length,
    fail: isStopped ? 1 : failed,
    unverified: checks.filter((check) => check.verdict === "unverified").length,
    duration_s: (usage.durationMs ?? 0) / 1000,
  };
  const stop: Entry = ["final", "fail", message, { check: "session", verdict }];
  return [
    ...(isStopped ? [stop] : []),
    ["final", "db_snapshot", "The session as it is stored.", { ...session }],
    ["final", "suite_end", message, { ...totals, verdict }],
  ];
}

function entriesOf(plan: SessionPlan, summary: SessionSummary, event: SessionEvent): Entry[] {
  const { id, agent, model, mode } = plan;
  const start: Entry = [
    "setup",
    "suite_start",
    `Session ${id} started.`,
    { formatVersion: SIDECAR_FORMAT_VERSION, session: id, agent, model, mode },
  ];
  const final: Entry = ["final", "phase_start", "After the last turn.", {}];
  switch (event.type) {
    case "session_start":
      return [start];
    case "turn_start":
      return [[phaseOf(event.turn), "phase_start", event.name, { turn: event.turn }]];
    case "files_changed":
    case "turn_end":
      return event.changes
        .filter(({ change, form }) => change !== "deleted" && !form)
        .map(({ path, change, size, mtime }) => [
          phaseOf(event.turn),
          "artifact",
          `${path} was ${change}.`,
          { path, size, mtime },
        ]);
    case "check":
      return [
        ...(event.turn === null && summary.checks.length === 1 ? [final] : []),
        ...checkEntries(phaseOf(event.turn), event.result),
      ];
    case "session_end":
      return [
        ...(summary.start ? [] : [start]),
        ...(summary.checks.length === 0 ? [final] : []),
        ...endEntries(plan, summary),
      ];
    default:
      return [];
  }
}

/** A line's fields are stable. `summary` already holds `event`. */
export function sidecarLines(plan: SessionPlan, summary: SessionSummary, event: SessionEvent) {
  return entriesOf(plan, summary, event).map(([phase, name, message, data]) => ({
    ts: event.ts,
    suite: plan.suite,
    phase,
    event: name,
    message,
    data,
  }));
}
