import { expect, test } from "vitest";
import { compareReports } from "../src/compare/comparison.ts";
import { renderComparisonMarkdown } from "../src/markdown/comparison.ts";
import { repeats, sampleReport } from "./sample-run.ts";

const compare = (base, next) =>
  compareReports(sampleReport(base, "base"), sampleReport(next, "new"));
const inSuites = (count, make) =>
  Array.from({ length: count }, (_, at) => make({ suite: `s${at}` }, at)).flat();

test.each([
  [10, 10, 2, 10, "regressed"],
  [2, 10, 10, 10, "improved"],
  [4, 4, 0, 4, "regressed"],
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
  expect(warnings).toEqual(["Left out of the new run: 10 errored sessions."]);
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
