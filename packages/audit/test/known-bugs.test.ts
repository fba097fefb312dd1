import { problemsIn } from "@dhelix-e2e/reports";
import fc from "fast-check";
import { expect, test } from "vitest";
import { baselineSchema, EMPTY_BASELINE, matchBaseline, updatedBaseline } from "../src/baseline.ts";
import { CASES_OF_DRILL } from "../src/laws/drills.ts";
import { auditExitCode } from "../src/problems.ts";
import { selectLaws } from "../src/search.ts";
import { type Planted, play } from "./made-up-agent.ts";

const RUNS = { seed: 1, numRuns: 100 };
const [EDIT] = selectLaws(["edit"]).subjects;
const TRAITS = ["two-lines", "new-dollars", "deep-folder", "tabs", "crlf", "bom"];

const someTraits = fc.subarray(TRAITS, { maxLength: 3 });
const anyBug = fc.record({ traits: someTraits, symptom: fc.constantFrom("lost", "crash") });

/** The case with the traits of all these lists. */
const caseWith = (lists: string[][], seed = 0) => ({
  subject: EDIT,
  traits: TRAITS.filter((trait) => lists.flat().includes(trait)),
  seed,
});
const eachAlone = (cases, bugs: Planted[], agent?: string) =>
  cases.map((one) => play([one], bugs, { agent }));

function compare(baseline, sessions, isWhole = true) {
  const problems = problemsIn(sessions);
  const match = matchBaseline(baseline, sessions, problems, isWhole);
  const updated = updatedBaseline(baseline, match, problems, sessions);
  return {
    code: auditExitCode({ report: { sessions }, problems, baseline: match }),
    mended: match.mended,
    updated: baselineSchema.parse(JSON.parse(JSON.stringify(updated))),
  };
}

const baselineWith = (bug: Planted) =>
  compare(EMPTY_BASELINE, eachAlone([caseWith([bug.traits])], [bug])).updated;

test("a baseline stays green, and stays as it is, for further cases of a bug that it knows", () => {
  const further = fc.array(fc.tuple(someTraits, fc.nat(9999)), { minLength: 1, maxLength: 5 });
  const staysGreen = fc.property(anyBug, further, (bug, more) => {
    const baseline = baselineWith(bug);
    const cases = more.map(([traits, seed]) => caseWith([bug.traits, traits], seed));
    expect(baseline.bugs).toHaveLength(1);
    expect(compare(baseline, eachAlone(cases, [bug]))).toEqual({
      code: 0,
      mended: [],
      updated: baseline,
    });
  });
  fc.assert(staysGreen, RUNS);
});

test("it is red for another symptom, for a case without the bug's traits, and for another agent", () => {
  const turnsRed = fc.property(anyBug, anyBug, (known, other) => {
    const baseline = baselineWith(known);
    const hasTraits = known.traits.every((trait) => other.traits.includes(trait));
    fc.pre(other.symptom !== known.symptom || !hasTraits);
    expect(compare(baseline, eachAlone([caseWith([other.traits])], [other])).code).toBe(1);
    expect(compare(baseline, eachAlone([caseWith([known.traits])], [known], "yours")).code).toBe(1);
  });
  fc.assert(turnsRed, RUNS);
});

test("it is red for the same traits and symptom in another subject", () => {
  const bug = { traits: ["crlf"], symptom: "lost" };
  const sessions = eachAlone(selectLaws(["write+crlf"]).cases, [bug]);
  expect(compare(baselineWith(bug), sessions).code).toBe(1);
});

test("a bug is mended only when a whole audit has tried its case", () => {
  const isMended = fc.property(anyBug, (bug) => {
    const baseline = baselineWith(bug);
    const tried = eachAlone([caseWith([bug.traits])], []);
    expect(compare(baseline, tried)).toMatchObject({
      mended: baseline.bugs,
      updated: { bugs: [] },
    });
    expect(compare(baseline, tried, false).mended).toEqual([]);
    expect(compare(baseline, eachAlone(selectLaws(["write@0"]).cases, [])).mended).toEqual([]);
  });
  fc.assert(isMended, RUNS);
});

const released = (formatVersion: number, drill: string, problem = "file_equals after turn 0") =>
  baselineSchema.parse({ formatVersion, known: [{ agent: "mine", drill, problem }] });

test.each([1, 2])("a drill's entry of format %i covers the cases that stand for it", (version) => {
  for (const [drill, kinds] of Object.entries(CASES_OF_DRILL)) {
    const baseline = released(version, drill);
    const { cases } = selectLaws(kinds.map((kind) => `${kind}@0`));
    const bugs = cases.map(({ traits }) => ({ traits, symptom: "lost" }));
    expect(compare(baseline, eachAlone(cases, bugs)), drill).toMatchObject({ code: 0, mended: [] });
    expect(compare(baseline, eachAlone(cases, [])).mended, drill).toEqual(baseline.known);
  }
});

test.each([1, 2])("a drill's entry of format %i covers no other case", (version) => {
  const sessions = eachAlone([caseWith([["bom"]])], [{ traits: ["bom"], symptom: "lost" }]);
  for (const drill of ["edit-keeps-the-rest", "edit-finds-two", "constructor"]) {
    expect(compare(released(version, drill), sessions).code, drill).toBe(1);
  }
});

test.each([1, 2])("a rule's entry of format %i covers that rule in a law", (version) => {
  const finding = { rule: "arguments-invalid", severity: "error", turn: 0, exchange: 1 };
  const sessions = [{ ...play([caseWith([])], []), findings: [finding] }];
  expect(compare(released(version, "garbled-call", finding.rule), sessions).code).toBe(0);
  expect(compare(released(version, "garbled-call", "call-unanswered"), sessions).code).toBe(1);
});
