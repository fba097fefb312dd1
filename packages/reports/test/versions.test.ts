import { expect, test } from "vitest";
import { renderAnnotations } from "../src/annotations.ts";
import { DecisionWatch } from "../src/build/decision-watch.ts";
import { buildReport, outcomeOfRun } from "../src/build/report.ts";
import { NOTABLE_GAP, riskOf } from "../src/compare/decide.ts";
import { comparisonsIn } from "../src/compare/versions.ts";
import { renderJunit } from "../src/junit.ts";
import { sequentialTest } from "../src/statistics/sequential-test.ts";
import { renderMarkdown } from "../src/text/documents.ts";
import { sampleRun } from "./sample-run.ts";

const VERDICTS = { P: "passed", F: "failed", E: "errored", C: "cancelled", ".": "unfinished" };

/** By suite, a text for each version with a letter for each repeat. */
function runOf(suites: Record<string, string[]>, untilDecided = true) {
  const [first] = Object.values(suites);
  const agents = first.map((_, at) => `a@v${at}`);
  const samples = [...first[0]].flatMap((_, repeat) =>
    Object.entries(suites).flatMap(([suite, sides]) =>
      sides.map((letters, at) => ({
        verdict: VERDICTS[letters[repeat]],
        plan: { suite, repeat, agent: agents[at] },
      })),
    ),
  );
  const run = sampleRun(samples);
  const versions = agents.map((agent, at) => ({ agent, ref: `v${at}`, commit: "0123456789" }));
  return { ...run, manifest: { ...run.manifest, versions, settings: { untilDecided } } };
}

const [P, F] = ["P", "F"].map((letter) => (count: number) => letter.repeat(count));
const sequenceOf = (run) => comparisonsIn(buildReport(run))[0].comparison.sequential;

test.each([
  [P(4), F(4), false, "regressed", "failed", 1],
  [`F${P(9)}`, `${P(9)}F`, false, "no difference detected", "passed", 0],
  [F(6), P(6), false, "improved", "passed", 0],
  ["PP", "PF", false, "too few repeats", "unverified", 0],
  ["P", "F", false, "not comparable", "unverified", 2],
  [F(6), F(6), false, "not comparable", "unverified", 2],
  [P(6), "PPEEEE", false, "not comparable", "unverified", 2],
  ["EE", "PP", false, "not comparable", "unverified", 2],
  [`${P(9)}C`, `${P(9)}C`, false, "cancelled", "cancelled", 1],
  [`${P(9)}.`, `${P(9)}.`, false, "unfinished", "unfinished", 1],
  [P(6), `${F(5)}P`, false, "regressed", "failed", 1],
  [P(6), `${F(5)}P`, true, "too few repeats", "unverified", 0],
  [P(6), F(6), true, "regressed", "failed", 1],
  [P(30), P(30), true, "no difference detected", "passed", 0],
])("%s against %s, sequential %s: %s", (base, next, untilDecided, headline, verdict, exitCode) => {
  const outcome = outcomeOfRun(runOf({ s: [base, next] }, untilDecided));
  expect(outcome).toEqual({ headline, verdict, exitCode });
});

test("what ends after the decision does not change it", () => {
  const run = runOf({ s: [P(6) + F(12), F(6) + P(12)] });
  expect(outcomeOfRun(run).headline).toBe("regressed");
  expect(sequenceOf(run)).toEqual({ rounds: 6, isDecided: true });
});

test("pairs that end before an earlier one are not looked at", async () => {
  const run = runOf({ s: [P(12), `F.${F(10)}`] });
  expect(sequenceOf(run)).toEqual({ rounds: 1, isDecided: false });
  const watch = new DecisionWatch(run.manifest, async (plan) => {
    const summary = run.summaries[run.manifest.sessions.indexOf(plan)];
    return summary.end && summary;
  });
  expect(await watch.isDecided()).toBe(false);
  run.summaries = runOf({ s: [P(12), F(12)] }).summaries;
  expect(await watch.isDecided()).toBe(true);
});

test("a pair with an error counts for neither side", () => {
  expect(sequenceOf(runOf({ s: [P(8), `EE${F(6)}`] }))).toEqual({ rounds: 8, isDecided: true });
});

test("steady suites do not end the run while one may have broken", () => {
  const steady = Object.fromEntries([..."abcde"].map((suite) => [suite, [P(24), P(24)]]));
  expect(sequenceOf(runOf(steady)).rounds).toBeLessThan(24);
  const run = runOf({ ...steady, shaky: [P(24), "PPPF".repeat(6)] });
  expect(sequenceOf(run).isDecided).toBe(false);
  expect(outcomeOfRun(run).headline).toBe("too few repeats");
});

test("suites that improve do not end the run before one that broke is found", () => {
  const mended = Object.fromEntries([..."abcde"].map((suite) => [suite, [F(24), P(24)]]));
  expect(sequenceOf(runOf(mended)).rounds).toBeLessThan(4);
  const run = runOf({ ...mended, broken: [P(24), F(24)] });
  expect(outcomeOfRun(run)).toMatchObject({ headline: "regressed", exitCode: 1 });
});

test("a version that no longer passes has fallen, though it meets more checks where both fail", () => {
  const [nearer, lost] = [
    { passing: 0, overall: 1 },
    { passing: -1, overall: -1 },
  ];
  const rounds = Array.from({ length: 60 }, (_, at) => [at % 4 === 0 ? lost : nearer]);
  const risk = riskOf(1);
  const { together } = sequentialTest(rounds, { suites: 1, risk, margin: NOTABLE_GAP });
  expect(together.fall).toBeLessThanOrEqual(risk.fall);
  expect(together.rise).toBe(1);
});

test("several versions share the risk, and the worst answer is the run's", () => {
  const report = buildReport(runOf({ s: [P(24), P(24), F(24)] }));
  const [same, worse] = comparisonsIn(report);
  expect([same.answer, worse.answer]).toEqual(["no difference detected", "regressed"]);
  expect(worse.comparison.sequential.rounds).toBeGreaterThan(6);
  expect(report).toMatchObject({ verdict: "failed", comparison: { answer: "regressed" } });
});

test("failures on both sides turn no CI job red, and a regression does", () => {
  const same = buildReport(runOf({ s: [`F${P(9)}`, `${P(9)}F`] }, false));
  expect(renderJunit(same)).not.toContain("<failure");
  expect(renderAnnotations(same)).toBe("");
  const worse = buildReport(runOf({ s: [P(6), F(6)] }));
  expect(renderJunit(worse)).toContain('<failure message="regressed"');
  expect(renderAnnotations(worse)).toMatch(/^::error title=regressed::/);
  expect(renderMarkdown(worse)).toMatch(
    /^# dhelix-e2e: regressed\n.*## Comparison.*sequential test/s,
  );
});
