import fc from "fast-check";
import { expect, test } from "vitest";
import { exactTest } from "../src/statistics/exact-test.ts";
import { passAllK, passAnyK, rateDifference, wilson } from "../src/statistics/proportions.ts";
import { check, repeats, sampleReport } from "./sample-run.ts";

const tally = (passed, trials) => ({ passed, trials });
const ones = (count, of) => Array.from({ length: of }, (_, at) => Number(at < count));
const stratum = (a, m, b, n) => ({ base: ones(a, m), next: ones(b, n) });
const rounded = ({ low, high }) => [low, high].map((bound) => Number(bound.toFixed(4)));

// The worked examples of Newcombe's two papers of 1998, in Statistics in Medicine 17.
test.each([
  [81, 263, 0.2553, 0.3662],
  [15, 148, 0.0624, 0.1605],
  [0, 20, 0, 0.1611],
  [1, 29, 0.0061, 0.1718],
  [29, 29, 0.883, 1],
])("the Wilson interval of %i in %i is as published", (passed, trials, ...bounds) => {
  expect(rounded(wilson(tally(passed, trials)))).toEqual(bounds);
});

test.each([
  [56, 70, 48, 80, 0.0524, 0.3339],
  [9, 10, 3, 10, 0.1705, 0.809],
  [5, 56, 0, 29, -0.0381, 0.1926],
  [10, 10, 0, 20, 0.6791, 1],
])("the interval of %i/%i minus %i/%i is as published", (a, m, b, n, ...bounds) => {
  expect(rounded(rateDifference(tally(b, n), tally(a, m)))).toEqual(bounds);
});

test("exact tests agree with Fisher's tea tasting and the rabbits of R's mantelhaen.test", () => {
  expect(exactTest([stratum(3, 4, 1, 4)]).fall.p).toBeCloseTo((1 + 16 / 2) / 70, 10);
  const rabbits = [
    stratum(0, 5, 0, 6),
    stratum(0, 6, 3, 6),
    stratum(2, 6, 6, 6),
    stratum(6, 6, 5, 6),
    stratum(5, 5, 2, 2),
  ];
  expect(exactTest(rabbits).rise.p).toBeCloseTo(0.01997, 5);
});

test("the exact test equals a count over every way to deal the scores", () => {
  const scores = fc.array(fc.integer({ min: 0, max: 5 }), { minLength: 1, maxLength: 5 });
  const total = (values) => values.reduce((a, b) => a + b, 0);
  const property = fc.property(scores, scores, (base, next) => {
    const all = [...base, ...next];
    const deals = Array.from({ length: 2 ** all.length }, (_, mask) =>
      all.filter((_score, at) => mask & (1 << at)),
    ).filter((deal) => deal.length === next.length);
    const lower = deals.map((deal) => (Math.sign(total(next) - total(deal)) + 1) / 2);
    const { fall, rise } = exactTest([{ base, next }]);
    expect(fall.p).toBeCloseTo(total(lower) / deals.length, 10);
    expect(rise.p).toBeCloseTo(1 - fall.p, 10);
  });
  fc.assert(property, { seed: 7, numRuns: 100 });
});

test("pass@k and pass^k equal a count over every way to draw k sessions", () => {
  const passed = 3;
  const trials = 7;
  const draws = Array.from({ length: 2 ** trials }, (_, mask) =>
    [...Array(trials).keys()].filter((at) => mask & (1 << at)),
  );
  for (let k = 1; k <= trials; k++) {
    const ofK = draws.filter((draw) => draw.length === k);
    const share = (how) => ofK.filter((draw) => draw[how]((at) => at < passed)).length / ofK.length;
    expect(passAnyK(tally(passed, trials), k)).toBeCloseTo(share("some"), 12);
    expect(passAllK(tally(passed, trials), k)).toBeCloseTo(share("every"), 12);
  }
});

test("sessions with no fair result are counted apart, and replayed or scripted ones get no rate", () => {
  const apart = ["errored", "unverified", "cancelled", "unfinished"].map((verdict) => ({
    verdict,
  }));
  const wentLive = {
    type: "went_live",
    reason: "turn",
    turn: 0,
    exchange: 0,
    model: "small",
    endpoint: "",
  };
  const { statistics } = sampleReport([
    ...repeats(3, 4),
    ...apart,
    ...repeats(5, 5, { mode: "replay" }),
    ...repeats(5, 5, { mode: "scripted" }),
    { plan: { mode: "replay" }, events: [wentLive] },
    { start: { resumed: true }, end: { journalDiverged: true } },
  ]);
  expect(
    statistics.map(({ source, trials, passRate }) => [source, trials, passRate?.value]),
  ).toEqual([
    ["live", 4, 0.75],
    ["replay", 5, undefined],
    ["scripted", 5, undefined],
    ["mixed", 2, undefined],
  ]);
  expect(statistics[0].counts).toMatchObject({
    passed: 3,
    failed: 1,
    errored: 1,
    unverified: 1,
    cancelled: 1,
    unfinished: 1,
  });
  expect(statistics[1].passK).toEqual([]);
});

test("repeats name the checks that flake and the turn where sessions first fail", () => {
  const good = check("passed");
  const bad = check("failed");
  const [group] = sampleReport([
    { turns: [[good], [good, good]], checks: [bad], verdict: "failed" },
    { turns: [[good], [good, bad]], checks: [bad], verdict: "failed" },
    { turns: [[good], [good, bad]], checks: [bad], verdict: "failed" },
  ]).statistics;
  expect(group.flakyChecks).toEqual([{ check: "command (2) after turn 1", passed: 1, of: 3 }]);
  expect(group.firstFailures).toEqual([
    { turn: 1, sessions: 2 },
    { turn: null, sessions: 1 },
  ]);
});

test("a cost is unknown, never zero, when a price or a usage is missing", () => {
  const price = { input: 2, output: 10 };
  const cost = (...samples) => sampleReport(samples).usage.costUsd;
  expect(cost({ plan: { price } })).toBeCloseTo(0.003);
  expect(cost({ plan: { price }, exchange: { origin: "journal" } })).toBeCloseTo(0.003);
  expect(cost({ plan: { price } }, {})).toBeNull();
  expect(cost({ plan: { price }, exchange: { usage: undefined } })).toBeNull();
  expect(cost({ plan: { price, mode: "replay" } })).toBe(0);
});
