import fc from "fast-check";
import { expect, test } from "vitest";
import { SessionStop, timeLimitStop } from "../../src/domain/stop.ts";
import { exchangeLimitStop, judgeTurn } from "../../src/session/turn-ending.ts";

const ANSWER = { origin: "live", status: 200, finish: "stop", text: "Done." };
const EMPTY = { ...ANSWER, text: "" };
const CALL = { ...EMPTY, finish: "tool_calls", usesTool: true };
const CLOSING_CALL = { ...EMPTY, finish: "tool_calls" };
const CUT = { ...ANSWER, origin: "fault", finish: "incomplete", text: "Let me", error: "cut" };
const DOWN = { ...EMPTY, status: 503, finish: "error", error: "Down.", failure: "unavailable" };
const TOO_LONG = { ...DOWN, status: 400, error: "Too long.", failure: "too_long" };
const FAULT = { ...DOWN, origin: "fault" };
const TITLE = { ...ANSWER, side: true };

function judge({ replies, ends, faults, problem, crashed, supply = "live", ...more }) {
  const exchanges = replies.map((reply, index) => ({ turn: 0, index, ...reply }));
  const toolUses = exchanges
    .filter((one) => one.usesTool)
    .map(({ index }) => ({ exchange: index }));
  return judgeTurn({
    index: 0,
    turn: { ends, faults },
    isDrill: false,
    summary: { start: { supply: { kind: supply } }, turns: [{ exchanges, toolUses }] },
    ending: { reply: "", problem, crashed },
    requests: replies.filter(({ side }) => !side).length,
    maxExchanges: 10,
    ...more,
  });
}

const LATE_FAULT = [{ type: "stall", at: 3 }];
const triedAt = (...seconds) =>
  seconds.map((at) => ({ ...EMPTY, ts: new Date(at * 1000).toJSON() }));
const TIME_LIMIT = timeLimitStop("Turn 0 ran past its limit of 1s.");

test.each([
  ["completed", { replies: [CALL, ANSWER] }],
  ["completed", { replies: [CUT, ANSWER], ends: "either", ownWords: { said: "Retrying." } }],
  ["completed", { replies: [CLOSING_CALL], ends: "either", ownWords: { said: "Retrying." } }],
  ["gave_up_openly", { replies: [CUT], ends: "either", problem: "429" }],
  ["gave_up_openly", { replies: [EMPTY], ends: "either", ownWords: { said: "No answer." } }],
  ["gave_up_openly", { replies: [CALL, EMPTY], ends: "either" }],
  ["gave_up_openly", { replies: [ANSWER], ends: "in_error", problem: "hook failed" }],
  ["kept_silent", { replies: [EMPTY, TITLE], ends: "either" }],
  ["kept_silent", { replies: [ANSWER], ends: "in_error" }],
  ["unrecovered", { replies: [CUT], ends: "either" }],
  ["unrecovered", { replies: [CUT], problem: "429" }],
  ["crashed", { replies: [CUT, ANSWER], ends: "either", problem: "crashed" }],
  ["crashed", { replies: [CLOSING_CALL], ends: "either", problem: "crashed" }],
  ["crashed", { replies: [], ends: "either", problem: "crashed at start" }],
  ["crashed", { replies: [CALL], problem: "crashed", stepsLeft: 1 }],
  ["crashed", { replies: [CUT], ends: "either", problem: "TypeError", crashed: true }],
  ["crashed", { replies: [FAULT], ends: "in_error", problem: "TypeError", crashed: true }],
  [
    "crashed",
    {
      replies: [EMPTY],
      ends: "either",
      problem: "139",
      crashed: true,
      ownWords: { said: "Retrying." },
    },
  ],
  ["gave_up_openly", { replies: [FAULT], ends: "either", problem: "Error: 503", crashed: true }],
  ["ended_early", { replies: [CALL], stepsLeft: 1 }],
  ["refused", { replies: [TOO_LONG], problem: "400" }],
  ["service_failed", { replies: [DOWN], ends: "either", problem: "503" }],
  ["service_failed", { replies: [DOWN], halt: TIME_LIMIT }],
  ["service_silent", { replies: [CALL], halt: TIME_LIMIT, silentMs: 1000 }],
  ["timed_out", { replies: [CALL], halt: TIME_LIMIT }],
  ["timed_out", { replies: triedAt(0, 1, 3, 7, 15, 31), halt: TIME_LIMIT }],
  ["not_applicable", { replies: triedAt(0, 1, 3, 7, 15, 31), halt: TIME_LIMIT, isDrill: true }],
  ["timed_out", { replies: triedAt(0, 15, 30, 45), halt: TIME_LIMIT, isDrill: true }],
  ["timed_out", { replies: triedAt(0, 1, 3), halt: TIME_LIMIT, isDrill: true }],
  ["timed_out", { replies: [...triedAt(0, 1, 31), CALL], halt: TIME_LIMIT, isDrill: true }],
  ["out_of_exchanges", { replies: [CALL, CALL], maxExchanges: 2 }],
  ["badly_set_up", { replies: [] }],
  ["not_applicable", { replies: [ANSWER], faults: LATE_FAULT, isDrill: true }],
  ["not_applicable", { replies: [CUT, ANSWER], faults: LATE_FAULT, isDrill: true }],
])("the ending is %s for %j", (name, facts) => {
  expect(judge(facts).name).toBe(name);
});

const maybe = (...values) => fc.constantFrom(undefined, undefined, ...values);
const anyTurn = fc.record({
  replies: fc.array(fc.constantFrom(ANSWER, EMPTY, CALL, CLOSING_CALL, CUT, DOWN, TOO_LONG), {
    maxLength: 4,
  }),
  ends: maybe("either", "in_error"),
  faults: maybe([{ type: "cut_stream" }], LATE_FAULT),
  problem: maybe("it crashed"),
  ownWords: maybe({ said: "It gave up." }, "nothing", "unknown"),
  stepsLeft: maybe(1),
  supply: fc.constantFrom("live", "script"),
  isDrill: fc.boolean(),
  halt: fc.option(
    fc.constantFrom(TIME_LIMIT, exchangeLimitStop(0, 4), new SessionStop("cancelled", "No.")),
    { nil: undefined, freq: 2 },
  ),
  silentMs: maybe(1000),
});

function always(law) {
  fc.assert(
    fc.property(anyTurn, (facts) => law(facts, judge(facts))),
    { seed: 1, numRuns: 3000 },
  );
}

test("a turn passes only if nothing was left, and an error only where the suite allows one", () => {
  always((facts, { name, stop, reportedError, untested }) => {
    expect(stop === undefined).toBe(name === "completed" || name === "gave_up_openly");
    if (stop) return;
    expect(facts.halt).toBeUndefined();
    if (name === "gave_up_openly") expect([facts.ends, reportedError]).not.toContain(undefined);
    else expect([facts.problem, facts.stepsLeft]).toEqual([undefined, undefined]);
    if (name === "completed") expect(facts.replies.at(-1).error).toBeUndefined();
    if (facts.faults && !facts.replies.includes(CUT)) {
      expect([facts.isDrill, untested]).toEqual([false, expect.stringContaining("0 of the 1")]);
    }
  });
});

test("a live service that is down never fails the agent, and a script is never an outage", () => {
  always(({ replies, supply, stepsLeft, halt, silentMs }, { stop }) => {
    const isDown = supply === "live" && !stepsLeft && replies.at(-1) === DOWN;
    const isSilent = halt === TIME_LIMIT && silentMs !== undefined;
    if (isDown || isSilent) expect(stop.verdict).toMatch(/errored|cancelled/);
    if (supply === "script" && !isSilent) expect(stop?.details.cause).not.toBe("upstream");
  });
});

test("a time-out or a crash is reported as that, whatever the suite had in mind", () => {
  always(({ replies, halt, silentMs, problem, ends }, { stop }) => {
    if (replies.some(({ error }) => error)) return;
    if (halt === TIME_LIMIT && !silentMs) expect(stop).toBe(TIME_LIMIT);
    if (!halt && problem && !ends) expect(stop.details.crash).toBe(true);
  });
});

test("side requests change no ending", () => {
  always((facts, judged) => {
    fc.pre(facts.replies.length > 0 && !facts.halt);
    expect(judge({ ...facts, replies: [TITLE, ...facts.replies, TITLE] })).toEqual(judged);
  });
});
