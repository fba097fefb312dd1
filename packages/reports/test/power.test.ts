import { expect, test } from "vitest";
import { decide } from "../src/compare/decide.ts";
import { simulate } from "./simulation.ts";

const trials = (passed, of) =>
  Array.from({ length: of }, (_, at) => ({ passed: at < passed, held: Number(at < passed) }));
const decision = (a, m, b, n) =>
  decide([{ base: trials(a, m), next: trials(b, n), isFixed: false }]).each[0];

function binomial(of, rate) {
  let chances = [1];
  for (let drawn = 0; drawn < of; drawn++) {
    chances = [...chances, 0].map((one, at) => one * (1 - rate) + (chances[at - 1] ?? 0) * rate);
  }
  return chances;
}

/** Counted over every outcome, at the pass rate that is worst for the test. */
function worstRisk(m, n) {
  const outcomes = [...Array(m + 1).keys()].flatMap((a) =>
    [...Array(n + 1).keys()].map((b) => [a, b]),
  );
  const alarms = outcomes.filter(([a, b]) =>
    /regressed|improved/.test(decision(a, m, b, n).answer),
  );
  const risks = Array.from({ length: 49 }, (_, at) => {
    const [first, second] = [m, n].map((of) => binomial(of, (at + 1) / 50));
    return alarms.reduce((risk, [a, b]) => risk + first[a] * second[b], 0);
  });
  return Math.max(...risks);
}

test("by pass or fail, equal agents are called different at most 5% of the time", () => {
  const sizes = [1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20];
  const risks = sizes.flatMap((m) => sizes.map((n) => worstRisk(m, n)));
  expect(Math.max(...risks)).toBeLessThanOrEqual(0.05);
  expect(Math.max(...risks)).toBeGreaterThan(0.03);
});

test("and so with shares of checks, and with several suites", () => {
  const mixes = [[0.05], [0.5], [0.5, 0.5], [0.3, 0.5, 0.7, 0.8, 0.95, 1]];
  const risks = mixes.flatMap((mix) => {
    const suites = mix.map((rate) => [rate, rate]);
    return [3, 5, 10].map((repeats) => simulate(suites, repeats, 500)("regressed", "improved"));
  });
  // 500 rounds measure a risk of 5% to within two points.
  expect(Math.max(...risks)).toBeLessThan(0.07);
  expect(risks.reduce((a, b) => a + b) / risks.length).toBeLessThan(0.05);
});

test("five repeats find a fall from 90% to 60% more than one time in six", () => {
  expect(simulate([[0.9, 0.6]], 5, 2000)("regressed")).toBeGreaterThan(1 / 6);
});

test("a suite that hardly ever passes shows a fall by its checks", () => {
  expect(simulate([[0.1, 0.001]], 10, 300)("regressed")).toBeGreaterThan(0.8);
});

test("the repeats that it asks for find the gap about four times in five", () => {
  const found = simulate([[0.9, 0.6]], decision(9, 10, 6, 10).repeatsNeeded, 500)("regressed");
  expect(found).toBeGreaterThan(0.77);
  expect(found).toBeLessThan(0.95);
});
