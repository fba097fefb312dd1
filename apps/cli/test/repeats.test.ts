import { expect, test } from "vitest";
import { Repeats } from "../src/progress/view.ts";

test("a status is said once for each session, and then only as a sign of life", () => {
  const repeats = new Repeats();
  const at = (ms: number, session: string, line: string) =>
    repeats.status(session, line, { type: "heartbeat", ts: new Date(ms).toISOString() });
  expect([
    at(0, "a", "grading turn 0"),
    at(0, "b", "grading turn 0"),
    at(124, "a", "grading turn 0"),
    at(10_000, "a", "grading turn 0"),
    at(10_100, "a", "turn 1"),
  ]).toEqual(["grading turn 0", "grading turn 0", undefined, "still at it after 10s", "turn 1"]);
});
