import { bugsOf, checksOfCases, isAlone, problemsIn } from "@dhelix-e2e/reports";
import fc from "fast-check";
import { expect, test } from "vitest";
import { idOf, simpleCases } from "../src/search/cases.ts";
import { Hunt, inPacks } from "../src/search/hunt.ts";
import { isCrash, type Planted, play, shownById, shows } from "./made-up-agent.ts";

const RUNS = { seed: 1, numRuns: 150 };
const GROUPS = [["a", "b"], ["c", "d"], ["e"], ["f"]];
const MAX_SESSIONS = 300;

const SUBJECT = {
  id: "thing",
  plain: {},
  traits: GROUPS.map((group) => Object.fromEntries(group.map((trait) => [trait, [{}]]))),
  perSession: 5,
};
const caseWith = (traits: string[]) => ({ subject: SUBJECT, traits, seed: 0 });

const traitsUpTo = (maxLength: number, minLength = 0) =>
  fc
    .subarray(GROUPS, { minLength, maxLength })
    .chain((groups) => fc.tuple(...groups.map((group) => fc.constantFrom(...group))));

const bugsWith = (...symptoms: string[]) =>
  fc.array(fc.record({ traits: traitsUpTo(3), symptom: fc.constantFrom(...symptoms) }), {
    minLength: 1,
    maxLength: 4,
  });

/** `--explore` plays only mixes, and every other audit plays the simple cases first. */
const anyCases = fc
  .tuple(
    fc.boolean(),
    fc.uniqueArray(traitsUpTo(4, 2), { minLength: 1, maxLength: 8, selector: String }),
  )
  .map(([explores, mixes]) =>
    [
      ...(explores ? [] : simpleCases(SUBJECT, "default", {})),
      ...mixes.map((traits) => caseWith(traits)),
    ].map(shownById),
  );

/** Sessions run side by side, so `order` picks which of the open ones ends next. */
const anyWay = fc.record({
  order: fc.array(fc.nat(9), { minLength: 1, maxLength: 8 }),
  sharesTurn: fc.boolean(),
});

function hunt(cases, bugs: Planted[], { order = [0], sharesTurn = false, isKnown = false } = {}) {
  const hunter = new Hunt({}, () => isKnown);
  const open = inPacks(cases).flatMap((pack) => hunter.admit(pack));
  const sessions = [];
  while (open.length > 0 && sessions.length < MAX_SESSIONS) {
    const [pack] = open.splice(order[sessions.length % order.length] % open.length, 1);
    const session = play(pack, bugs, { sharesTurn });
    sessions.push(session);
    open.push(...hunter.after(pack, session, { turns: [] }));
  }
  const listed = bugsOf(problemsIn(sessions)).map(([first]) => first);
  return { open, sessions, listed, names: listed.map(({ bug }) => bug) };
}

const nameOf = ({ traits, symptom }: Planted) => `${[SUBJECT.id, ...traits].join("+")}:${symptom}`;
const judgedIn = (sessions) => sessions.flatMap(checksOfCases).map((check) => check.case);

test("a hunt always ends", () => {
  const ends = fc.property(anyCases, bugsWith("lost", "lied", "crash"), anyWay, (...given) => {
    expect(hunt(...given).open).toEqual([]);
  });
  fc.assert(ends, RUNS);
});

test("a sound agent plays each case once, and raises nothing", () => {
  const playsOnce = fc.property(anyCases, anyWay, (cases, way) => {
    const { sessions, names } = hunt(cases, [], way);
    expect(judgedIn(sessions).sort()).toEqual(cases.map(idOf).sort());
    expect(names).toEqual([]);
  });
  fc.assert(playsOnce, RUNS);
});

test("each bug is shrunk to a smallest failing case, which was run alone", () => {
  const shrinks = fc.property(anyCases, bugsWith("lost", "lied"), anyWay, (cases, bugs, way) => {
    const isSmallest = (bug: Planted) =>
      !bugs.some(
        (other) =>
          other.symptom === bug.symptom && shows(bug, other) && nameOf(other) !== nameOf(bug),
      );
    const { listed, names } = hunt(cases, bugs, way);
    expect(bugs.filter(isSmallest).map(nameOf)).toEqual(expect.arrayContaining(names));
    expect(listed.filter(({ session }) => !isAlone(session))).toEqual([]);
  });
  fc.assert(shrinks, RUNS);
});

test("the cases with one cause are one bug, be it a failed check or a crash", () => {
  const isOne = fc.property(anyCases, bugsWith("lost", "crash"), anyWay, (cases, [bug], way) => {
    const expected = cases.some((one) => shows(one, bug)) ? [nameOf(bug)] : [];
    expect(hunt(cases, [bug], way).names).toEqual(expected);
  });
  fc.assert(isOne, RUNS);
});

test("a failed check hides no bug that some case shows by itself", () => {
  const hidesNone = fc.property(anyCases, bugsWith("lost", "lied"), anyWay, (cases, bugs, way) => {
    const showsOnly = (one, bug: Planted) =>
      bugs.every((other) => other.symptom !== bug.symptom || shows(one, other) === (other === bug));
    const evident = bugs.filter((bug) => cases.some((one) => showsOnly(one, bug)));
    expect(hunt(cases, bugs, way).names).toEqual(expect.arrayContaining(evident.map(nameOf)));
  });
  fc.assert(hidesNone, RUNS);
});

test("the cases behind a crash get another session", () => {
  const playsOn = fc.property(anyCases, bugsWith("lost", "crash"), anyWay, (all, bugs, way) => {
    const crashes = (one) => bugs.some((bug) => isCrash(bug) && shows(one, bug));
    // The third crash in a row ends a hunt, as the next test shows.
    const fatal = all.filter(crashes).slice(0, 2);
    const cases = all.filter((one) => !crashes(one) || fatal.includes(one));
    const others = cases.filter((one) => !crashes(one)).map(idOf);
    expect(judgedIn(hunt(cases, bugs, way).sessions)).toEqual(expect.arrayContaining(others));
  });
  fc.assert(playsOn, RUNS);
});

test("an agent that always crashes is not started for every case", () => {
  const cases = simpleCases({ ...SUBJECT, perSession: 50 }, "default", {});
  const { sessions, names } = hunt(cases, [{ traits: [], symptom: "crash" }]);
  expect(names).toEqual(["thing:crash"]);
  expect(sessions.length).toBeLessThan(cases.length);
});

test("a bug that is known costs no further session", () => {
  const costsNothing = fc.property(anyCases, bugsWith("lost"), anyWay, (cases, bugs, way) => {
    const { sessions } = hunt(cases, bugs, { ...way, isKnown: true });
    expect(sessions).toHaveLength(inPacks(cases).length);
  });
  fc.assert(costsNothing, RUNS);
});

test("the cases that need a control are played only if it passes", () => {
  const cases = simpleCases({ ...SUBJECT, isPlainControl: true }, "default", {});
  expect(judgedIn(hunt(cases, []).sessions)).toEqual(cases.map(idOf));
  expect(judgedIn(hunt(cases, [{ traits: [], symptom: "lost" }]).sessions)).toEqual([
    "thing@0",
    "thing@0",
  ]);
});

test("a failure that does not come again alone is unsteady, and is still a bug", () => {
  const pack = [caseWith([]), caseWith(["a"])];
  const among = play(pack, [{ traits: ["a"], symptom: "lost" }]);
  expect(bugsOf(problemsIn([among, play([pack[1]], [])]))).toMatchObject([
    [{ bug: "thing+a:lost", severity: "error", isUnsteady: true }],
  ]);
});

test("a crash that no case brings about alone is a warning", () => {
  const pack = [caseWith([]), caseWith(["a"])];
  const among = play(pack, [{ traits: ["a"], symptom: "crash" }]);
  expect(bugsOf(problemsIn([among, play([pack[1]], [])]))).toMatchObject([
    [{ bug: "stops-among-many-cases", severity: "warning" }],
  ]);
});
