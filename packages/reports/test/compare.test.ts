import { expect, test } from "vitest";
import { compareReports } from "../src/compare/comparison.ts";
import { renderComparisonMarkdown } from "../src/text/documents.ts";
import { check, repeats, sampleReport } from "./sample-run.ts";

const compare = (base, next, gates?) =>
  compareReports(sampleReport(base, "base"), sampleReport(next, "new"), gates);
const inSuites = (count, make) =>
  Array.from({ length: count }, (_, at) => make({ suite: `s${at}` }, at)).flat();

test.each([
  [10, 10, 2, 10, "regressed"],
  [2, 10, 10, 10, "improved"],
  [4, 4, 0, 4, "regressed"],
  [3, 3, 0, 3, "regressed"],
  [5, 5, 2, 5, "regressed"],
  [0, 4, 4, 4, "improved"],
  [18, 20, 17, 20, "no difference detected"],
  [1, 1, 0, 1, "too few repeats"],
  [3, 3, 3, 3, "too few repeats"],
  [9, 10, 6, 10, "too few repeats"],
])("%i/%i against %i/%i: %s", (a, m, b, n, answer) => {
  const comparison = compare(repeats(a, m), repeats(b, n));
  expect(comparison.answer).toBe(answer);
  if (answer === "too few repeats") expect(comparison.suites[0].repeatsNeeded).toBeGreaterThan(n);
});

test("one broken suite is found among many that always pass", () => {
  const { answer, suites } = compare(
    inSuites(11, (plan) => repeats(5, 5, plan)),
    inSuites(11, (plan, at) => repeats(at === 3 ? 0 : 5, 5, plan)),
  );
  expect(answer).toBe("regressed");
  expect(suites.filter((suite) => suite.answer === "regressed").map(({ suite }) => suite)).toEqual([
    "s3",
  ]);
});

test("a fall too small for any one suite is found over all of them", () => {
  const comparison = compare(
    inSuites(6, (plan) => repeats(5, 5, plan)),
    inSuites(6, (plan) => repeats(3, 5, plan)),
  );
  expect(comparison.suites.map(({ answer }) => answer)).not.toContain("regressed");
  expect(renderComparisonMarkdown(comparison)).toMatch(
    /compare: regressed\n\nNo suite shows it alone/,
  );
});

test("an improvement does not hide a regression", () => {
  const up = { suite: "up" };
  const down = { suite: "down" };
  expect(
    compare(
      [...repeats(0, 30, up), ...repeats(8, 8, down)],
      [...repeats(30, 30, up), ...repeats(0, 8, down)],
    ).answer,
  ).toBe("regressed");
});

test("with fixed replies one flip is a regression, unless repeats show that the agent itself varies", () => {
  const mode = "scripted";
  expect(compare(repeats(1, 1, { mode }), repeats(0, 1, { mode })).answer).toBe("regressed");
  expect(compare(repeats(3, 3, { mode }), repeats(2, 3, { mode })).answer).toBe("too few repeats");
  expect(compare(repeats(9, 9, { mode: "replay" }), repeats(8, 9, { mode: "replay" })).answer).toBe(
    "regressed",
  );
});

test("errors are no regression and no reassurance", () => {
  const errored = Array(10).fill({ verdict: "errored" });
  expect(() => compare(repeats(10, 10), errored)).toThrow(
    "Left out of the new run: 10 errored sessions.",
  );
  const other = repeats(30, 30, { suite: "other" });
  const { answer, warnings } = compare([...repeats(10, 10), ...other], [...errored, ...other]);
  expect(answer).toBe("too few repeats");
  expect(warnings).toEqual([
    "Left out of the new run: 10 errored sessions.",
    expect.stringContaining("counted apart went from 0 of 10 to 10 of 10"),
  ]);
});

test("it pairs across a change of model, names changed checks, and warns when suites differ", () => {
  const { suites, warnings } = compare(
    [...repeats(5, 5), ...repeats(1, 1, { suite: "gone" })],
    repeats(1, 5, { model: "large", suiteDigest: "edited" }),
  );
  expect(suites[0].changedChecks).toEqual([
    { check: "command after turn 0", base: { passed: 5, of: 5 }, next: { passed: 1, of: 5 } },
  ]);
  expect(warnings).toEqual([
    expect.stringContaining("greeting differs between the runs"),
    expect.stringMatching(/^gone .* only in the base run/),
  ]);
});

test("it keeps models apart, and refuses a script against a live model or a pairing that is ambiguous", () => {
  const a = { model: "a" };
  const b = { model: "b" };
  const { suites } = compare(
    [...repeats(9, 9, a), ...repeats(0, 9, b)],
    [...repeats(0, 9, b), ...repeats(9, 9, a)],
  );
  expect(suites.map(({ answer }) => answer)).toEqual([
    "no difference detected",
    "no difference detected",
  ]);
  expect(() => compare(repeats(5, 5, { mode: "scripted" }), repeats(0, 5))).toThrow(
    "nothing to compare",
  );
  expect(() => compare([...repeats(1, 1, a), ...repeats(1, 1, b)], repeats(1, 1))).toThrow(
    "nothing to compare",
  );
});

/** Failed sessions in which the first `held` of ten turns have a check that holds. */
const failing = (count, held, { reached = 10, plan = {} } = {}) =>
  Array.from({ length: count }, (_, repeat) => ({
    verdict: "failed",
    plan: { repeat, ...plan },
    turns: Array.from({ length: reached }, (_, at) => [check(at < held ? "passed" : "failed")]),
  }));

test("where no session passes, the share of checks decides, and a session counts once", () => {
  const comparison = compare(failing(5, 9), failing(5, 4));
  expect(renderComparisonMarkdown(comparison)).toMatch(
    /regressed\n\nThe new run meets fewer checks in greeting.*90% → 40%/s,
  );
  expect(compare(failing(1, 9), failing(1, 0)).answer).toBe("too few repeats");
  const scripted = { plan: { mode: "scripted" } };
  expect(compare(failing(1, 9, scripted), failing(1, 8, scripted)).answer).toBe("regressed");
});

test("stopping early is no way to a better share, and edited checks are not compared", () => {
  expect(compare(failing(5, 6), failing(5, 3, { reached: 3 })).answer).toBe("regressed");
  const edited = failing(5, 4, { plan: { suiteDigest: "edited" } });
  expect(compare(failing(5, 9), edited).answer).toBe("no difference detected");
});

test("a rate that leaves many sessions out says so, and neither reassures nor improves", () => {
  const thinned = [...repeats(10, 10), ...Array(20).fill({ verdict: "errored" })];
  expect(compare(repeats(30, 30), thinned).answer).toBe("too few repeats");
  const page = renderComparisonMarkdown(compare(repeats(0, 30), thinned));
  expect(page).toContain("compare: too few repeats");
  expect(page).toContain("100% (72–100%), leaving out 20 errored");
});

test("what the judge cost is no rise in the agent's cost", () => {
  const plan = { price: { input: 2, output: 10 } };
  const judgement = {
    type: "judgement",
    model: "critic",
    replies: "live",
    ratings: [],
    costUsd: 1,
  };
  const judged = [{ plan, events: [judgement] }];
  expect(sampleReport(judged).usage.costUsd).toBeGreaterThan(1);
  expect(compare([{ plan }], judged, { maxCostRise: 0 }).gates).toMatchObject([{ met: true }]);
});

test("gates hold at their limit, are missed past it, and are missed when they cannot be measured", () => {
  const priced = (input) => repeats(4, 5, { price: { input, output: 0 } });
  const met = (base, next, gates) => compare(base, next, gates).gates.map((gate) => gate.met);
  expect(met(priced(2), priced(3), { minPassRate: 0.8, maxCostRise: 0.5 })).toEqual([true, true]);
  expect(met(priced(2), priced(3), { minPassRate: 0.81, maxCostRise: 0.49 })).toEqual([
    false,
    false,
  ]);
  expect(met(priced(2), repeats(4, 5), { maxCostRise: 9, maxTokenRise: 0 })).toEqual([false, true]);
  const withErrors = [...priced(2), { verdict: "errored", plan: { suite: "new" } }];
  expect(met(priced(2), withErrors, { minPassRate: 0, maxApart: 0.1 })).toEqual([false, false]);
  const longer = [{ turns: [[check("passed")], [check("passed")]] }];
  expect(
    renderComparisonMarkdown(compare(repeats(1, 1), longer, { maxExchangeRise: 0.5 })),
  ).toMatch(/compare: missed a gate.*The change in exchanges is \+100%; the most allowed is 50%/s);
  expect(() => compare(priced(2), priced(2), { minPassRate: 80 })).toThrow("cannot be 80");
});

test("sessions that left their journal are counted apart, and nothing that stays nothing is no rise", () => {
  const free = repeats(5, 5, { price: { input: 0, output: 0 } });
  const next = sampleReport(free, "new");
  for (const session of next.sessions.slice(2))
    Object.assign(session, { source: "mixed", verdict: "failed" });
  const gates = { minPassRate: 0.8, maxApart: 0.1, maxCostRise: 0 };
  const comparison = compareReports(sampleReport(free, "base"), next, gates);
  expect(comparison.gates.map(({ value }) => value)).toEqual([1, 0.6, 0]);
  expect(comparison.warnings.join()).toContain("from 0 of 5 to 3 of 5");
});

test("it names findings that are new and those that are gone", () => {
  const finding = (rule) => ({ rule, severity: "error", turn: 0, exchange: 0, message: "Seen." });
  const [base, next] = [
    ["old", "both"],
    ["both", "new"],
  ].map((rules) => {
    const report = sampleReport(repeats(1, 1));
    report.sessions[0].findings = rules.map(finding);
    return report;
  });
  const page = renderComparisonMarkdown(compareReports(base, next));
  expect(page).toMatch(/new error +\| new \(reference\).*\n\| gone +\| old \(reference\)/);
  expect(page).not.toContain("both (reference)");
});

test("a suite that could fail but not pass has counts and no rate", () => {
  const sessions = [...repeats(0, 2), ...Array(8).fill({ verdict: "unverified" })];
  expect(sampleReport(sessions).statistics).toMatchObject([{ trials: 2, passRate: null }]);
  expect(renderComparisonMarkdown(compare(sessions, sessions))).toContain("0/2");
});
