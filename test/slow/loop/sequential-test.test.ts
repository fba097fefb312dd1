// Seeded runs of two versions whose true pass rates are known. The guide's figures are the ones that this prints.
import { expect, test } from "vitest";
import { NOTABLE_GAP, riskOf, standingOf } from "../../../packages/reports/src/compare/decide.ts";
import { sequentialTest } from "../../../packages/reports/src/statistics/sequential-test.ts";
import { sessionDrawer } from "../../../packages/reports/test/simulation.ts";

const RUNS = 1000;
const risk = riskOf(1);

/** `suites` holds the pass rates of both versions. */
function simulate(suites: number[][], repeats: number, margin = NOTABLE_GAP) {
  const draw = sessionDrawer();
  function pair([before, after]: number[]) {
    const [base, next] = [draw(before), draw(after)];
    const passing = Number(next.passed) - Number(base.passed);
    return { passing, overall: Math.sign(standingOf(next) - standingOf(base)) };
  }
  const tests = Array.from({ length: RUNS }, () => {
    const rounds = Array.from({ length: repeats }, () => suites.map(pair));
    return sequentialTest(rounds, { suites: suites.length, risk, margin });
  });
  const mean = (of) => tests.reduce((total, one) => total + Number(of(one)), 0) / RUNS;
  const fell = ({ together }) => together.fall <= risk.fall;
  const rose = ({ together }) => together.rise <= risk.rise;
  const figures = {
    regressed: mean(fell),
    improved: mean(rose),
    alike: mean((one) => one.isDecided && !fell(one) && !rose(one)),
    saved: 1 - mean(({ rounds }) => rounds) / repeats,
  };
  console.log(JSON.stringify({ suites: suites.join(" "), repeats, ...figures }));
  return figures;
}

const sixOf = (rates: number[]) => Array.from({ length: 6 }, () => rates);

test.for([
  [[[1, 1]], 50],
  [[[0.9, 0.9]], 50],
  [[[0.5, 0.5]], 50],
  [sixOf([0.7, 0.7]), 50],
])("equal versions are called different at most one time in twenty: %j", ([suites, repeats]) => {
  const { regressed, improved } = simulate(suites, repeats);
  expect(regressed + improved).toBeLessThanOrEqual(0.05);
});

test("and so in 300 looks, with no stop for being alike", () => {
  const { regressed, improved, alike } = simulate([[0.5, 0.5]], 300, 0);
  expect(alike).toBe(0);
  expect(regressed + improved).toBeLessThanOrEqual(0.05);
  expect(regressed).toBeGreaterThan(0.01);
});

test.for([
  [[[1, 0]], 0.99, 0.85],
  [[[0.8, 0.3]], 0.95, 0.6],
  [[[0.9, 0.6]], 0.7, 0.3],
  [sixOf([0.9, 0.6]), 0.99, 0.8],
  [[[0.9, 0.3], ...sixOf([0.9, 0.9]).slice(1)], 0.95, 0.5],
])("a fall is found, and sessions are saved: %j", ([suites, power, saving]) => {
  const { regressed, saved, alike } = simulate(suites, 50);
  expect(regressed).toBeGreaterThan(power);
  expect(saved).toBeGreaterThan(saving);
  expect(alike).toBeLessThan(0.01);
});

test("a rise in one suite of six still saves sessions", () => {
  const { improved, saved } = simulate([[0.3, 0.9], ...sixOf([0.9, 0.9]).slice(1)], 50);
  expect(improved).toBeGreaterThan(0.9);
  expect(saved).toBeGreaterThan(0.25);
});

test("a fall of 20 points is taken for no change at most 5% of the time", () => {
  expect(simulate([[1, 0.8]], 50).alike).toBeLessThanOrEqual(0.05);
});
