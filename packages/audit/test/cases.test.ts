import { agentCatalog } from "@dhelix-e2e/agents";
import { yamlOf } from "@dhelix-e2e/base/input";
import { CORE_ONLY, type Suite } from "@dhelix-e2e/core";
import { loadSuiteFile } from "@dhelix-e2e/core/suite";
import { WIRE_IDS } from "@dhelix-e2e/fixtures/wire";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { drillIds } from "../../core/src/suite/catalog.ts";
import { SUBJECTS } from "../src/laws/all.ts";
import { CASES_OF_DRILL, QUICK_DRILLS } from "../src/laws/drills.ts";
import { draftOf, fits, idOf, mixedCases, simpleCases, traitsOf } from "../src/search/cases.ts";
import { inPacks } from "../src/search/hunt.ts";
import { suiteOf } from "../src/search/pack.ts";
import { LAWS } from "../src/search/subject.ts";
import { selectLaws } from "../src/search.ts";
import { shownById } from "./made-up-agent.ts";

const seed = 1;
const { found } = await agentCatalog.find("reference", { env: {}, cwd: "." });
const driver = agentCatalog.driverFor(found[0]);
const features = { ...driver.features, readOnly: { ...driver.features.readOnly, prompt: "/plan" } };
const ABLE = { ...driver, features, keepsHistory: true, reportsUsage: true };
const BARE = { ...ABLE, keepsHistory: false, means: [], features: {}, toolNames: {} };
const anyAgent = fc.record({ isAble: fc.boolean(), wire: fc.constantFrom(...WIRE_IDS) });
const BY_ID = SUBJECTS.map((subject) => [subject.id, subject] as const);

/** At most one trait of each group. */
const caseOf = (subject) =>
  fc
    .record({
      subject: fc.constant(subject),
      traits: fc
        .tuple(...subject.traits.map((group) => fc.constantFrom(undefined, ...Object.keys(group))))
        .map((traits) => traits.filter(Boolean)),
      seed: fc.nat(9999),
    })
    .map(shownById);
const anyCase = fc.oneof(...SUBJECTS.map(caseOf));

/** A control is always played by itself. */
function packsOf(cases) {
  const isControl = ({ subject, traits }) => subject.isPlainControl && traits.length === 0;
  return [cases.filter(isControl), cases.filter((one) => !isControl(one))].flatMap(inPacks);
}

const load = (data): Suite =>
  loadSuiteFile("suite.yaml", CORE_ONLY, { data, locate: () => data.id });

test("each law has a subject, and no two subjects or traits of one share a name", () => {
  expect(new Set(SUBJECTS.map(({ law }) => law))).toEqual(new Set(Object.keys(LAWS)));
  const selectors = ["all", ...Object.keys(LAWS), ...SUBJECTS.map(({ id }) => id)];
  for (const names of [selectors, ...SUBJECTS.map(traitsOf)]) {
    expect(names).toEqual([...new Set(names)]);
    // These signs part the pieces of an id, of a bug's name and of a list on the command line.
    expect(names.filter((name) => /[+@:,\s]/.test(name))).toEqual([]);
  }
});

test.each(BY_ID)("%s sets apart only traits that it has", (_id, subject) => {
  const { pairs = [], slow = [], quick = [] } = subject;
  const named = [pairs.flat(), slow, quick].filter((list) => list !== "all").flat();
  expect(traitsOf(subject)).toEqual(expect.arrayContaining(named));
});

test("a case's id selects that case again", () => {
  const selectsItself = fc.property(anyCase, (one) => {
    const { subjects, cases } = selectLaws([idOf(one)]);
    expect(subjects).toEqual([]);
    expect(cases.map(idOf)).toEqual([idOf(one)]);
    expect(cases.map(draftOf)).toEqual([draftOf(one)]);
  });
  fc.assert(selectsItself, { seed, numRuns: 300 });
});

test.each([
  ["edt", /law or subject "edt"/],
  ["edit+clrf@1", /trait of edit "clrf"/],
  ["edit@x", /law or subject/],
  ["", /law or subject/],
])("the selector %j is refused", (selector, message) => {
  expect(() => selectLaws([selector])).toThrow(message);
});

test.each(BY_ID)("any pack of %s is a valid suite, and the same each time", (_id, subject) => {
  const drawn = fc.uniqueArray(caseOf(subject), { minLength: 1, maxLength: 6, selector: idOf });
  const loads = fc.property(drawn, anyAgent, (cases, { isAble, wire }) => {
    const agent = { ...(isAble ? ABLE : BARE), wire };
    for (const pack of packsOf(cases.filter((one) => fits(one, agent)))) {
      const data = suiteOf(pack, agent);
      const ids = pack.map(idOf);
      expect(load(data).drill?.cases).toEqual(ids);
      expect(suiteOf(selectLaws(ids).cases, agent)).toEqual(data);
    }
  });
  fc.assert(loads, { seed, numRuns: 15 });
});

test.each(BY_ID)("each variant of each trait of %s is valid", (_id, subject) => {
  const cases = simpleCases(subject, "deep", ABLE);
  const loaded = packsOf(cases).flatMap((pack) => load(suiteOf(pack, ABLE)).drill?.cases);
  expect(loaded).toEqual(cases.map(idOf));
  expect(loaded).not.toEqual([]);
});

test("the suite that a user keeps holds the very texts of its case", () => {
  const isKeptWhole = fc.property(anyCase, (one) => {
    fc.pre(fits(one, ABLE));
    const data = suiteOf([one], ABLE);
    expect(parse(yamlOf(data))).toEqual(data);
  });
  fc.assert(isKeptWhole, { seed, numRuns: 30 });
});

test("a seed always draws the same mixes, and another seed draws others", () => {
  const mixes = (subject, seed: number) =>
    mixedCases(subject, { count: 5, seed, depth: "default" }, ABLE);
  const isSteady = fc.property(fc.constantFrom(...SUBJECTS), fc.nat(999_999), (subject, drawn) => {
    const cases = mixes(subject, drawn);
    expect(mixes(subject, drawn).map(idOf)).toEqual(cases.map(idOf));
    for (const one of cases) {
      expect(one.traits.length).toBeGreaterThan(1);
      expect(one.traits.filter((trait) => subject.slow?.includes(trait))).toEqual([]);
      expect(fits(one, ABLE)).toBe(true);
    }
  });
  fc.assert(isSteady, { seed, numRuns: 40 });
  const [edit] = selectLaws(["edit"]).subjects;
  expect(mixes(edit, 1).map(idOf)).not.toEqual(mixes(edit, 2).map(idOf));
});

const idsAt = (depth) => SUBJECTS.flatMap((one) => simpleCases(one, depth, ABLE).map(idOf));

test.each([
  ["quick", "default"],
  ["default", "deep"],
])("%s tries fewer cases than %s, and no others", (lesser, greater) => {
  const [few, many] = [lesser, greater].map(idsAt);
  expect(few.filter((id) => !many.includes(id))).toEqual([]);
  expect(few.length).toBeLessThan(many.length);
});

test("the default audit tries each case that stands for a drill which it leaves out", () => {
  const tried = new Set(idsAt("default").map((id) => id.split("@")[0]));
  const kinds = Object.values(CASES_OF_DRILL).flat();
  expect(kinds.filter((kind) => !tried.has(kind))).toEqual([]);
  expect(drillIds()).toEqual(
    expect.arrayContaining([...Object.keys(CASES_OF_DRILL), ...QUICK_DRILLS]),
  );
});
