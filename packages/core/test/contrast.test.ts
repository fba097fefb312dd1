import fc from "fast-check";
import { expect, test } from "vitest";
import { contrast, withoutPlanted } from "../src/analysis/text/contrast.ts";

const SEEDED = { seed: 37, numRuns: 300 };

/** Whether `trouble` adds anything to two plays of one step. */
function isTold(trouble: string, plays: string[], planted: string[] = [], marks: string[] = []) {
  const controls = plays.map((text) => ({ step: "one", text: withoutPlanted(text, planted) }));
  return contrast(withoutPlanted(trouble, planted), controls, marks) !== "";
}

const WORDS = "error stop failed to press the empty reply cut done output limit no not".split(" ");
const phrase = fc
  .array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 6 })
  .map((words) => words.join(" "));
const count = fc.integer({ min: 0, max: 99_999 });

/** What an agent prints, given the model's words, a number that varies and its word of trouble. */
const output = (reply: string, n: number, apology = "") =>
  [`Assistant: ${reply}`, apology, `took ${n}ms, ${n * 3} tokens`].filter(Boolean);

test("no constant line, in any place and however often, changes an answer", () => {
  const printed = fc.array(fc.tuple(phrase, fc.nat(3)), { maxLength: 4 });
  fc.assert(
    fc.property(fc.option(phrase), printed, count, count, (apology, constants, n, m) => {
      // The very same line would be no news to a user either.
      fc.pre(constants.every(([line]) => line !== apology));
      const dressed = (lines: string[]) =>
        constants.reduce((all, [line, at]) => all.toSpliced(at, 0, line), lines).join("\n");
      const plays = [output("Kiwi lemon.", n), output("Mango.", m)].map(dressed);
      const trouble = dressed(output("", n + m, apology ?? ""));
      expect(isTold(trouble, plays, ["Kiwi lemon.", "Mango."])).toBe(apology !== null);
    }),
    SEEDED,
  );
});

test("nor does constant text on the line of the trouble itself", () => {
  fc.assert(
    fc.property(fc.option(phrase), phrase, phrase, count, (apology, before, after, n) => {
      const line = (middle: string) => `${before} ${middle} ${after}`;
      const plays = [line(`${n}`), line(`${n + 1}`)];
      expect(isTold(line(`${apology ?? ""} 7`), plays)).toBe(apology !== null);
    }),
    SEEDED,
  );
});

test("nor does the language", () => {
  const spelled = (first: number) => (word: string) =>
    [...word].map((letter) => String.fromCodePoint(first + letter.charCodeAt(0) - 97)).join("");
  const languages = [
    (text: string) => text.replace(/[a-z]+/g, spelled(0x430)),
    (text: string) => text.replace(/[a-z]+/g, spelled(0xac00)),
    (text: string) =>
      text.replace(/[a-z]+ ?/g, (word) =>
        String.fromCodePoint(0x4e00 + WORDS.indexOf(word.trim())),
      ),
  ];
  const text = fc.array(phrase, { maxLength: 3 }).map((lines) => lines.join("\n"));
  fc.assert(
    fc.property(text, text, text, fc.constantFrom(...languages), (trouble, one, two, translate) => {
      expect(isTold(translate(trouble), [one, two].map(translate))).toBe(
        isTold(trouble, [one, two]),
      );
    }),
    SEEDED,
  );
});

test("planted text says nothing, wherever it is cut", () => {
  const whole = Array.from({ length: 40 }, (_, n) => `error in module ${n}; build failed`).join(
    "\n",
  );
  fc.assert(
    fc.property(fc.nat(whole.length - 100), fc.integer({ min: 40, max: 100 }), (from, length) => {
      const part = `Output:\n${whole.slice(from, from + length)}`;
      expect(isTold(part, ["Output:"], [whole])).toBe(false);
      expect(isTold(`${part}\n[gekürzt]`, ["Output:"], [whole])).toBe(true);
    }),
    SEEDED,
  );
});

const TIPS = ["Tip: press Esc to stop\nDone", "Tip: errors go to the log\nDone"];
const BARE_TIPS = ["Press Esc to stop\nDone", "Errors go to the log\nDone"];

test.each([
  [false, "Tip: limits can be raised\nDone", TIPS],
  [true, "Tip: limits can be raised\nNo reply\nDone", TIPS],
  [false, "Limits can be raised\nDone", BARE_TIPS],
  [true, "Limits can be raised\nNo reply\nDone", BARE_TIPS],
  [true, "No reply\nPress Esc to stop\nDone", BARE_TIPS],
  [false, "id: qwzrtk ok", ["id: a8f3kq ok", "id: 7hh2pz ok"]],
  [true, "id: qwzrtk ok Fehler", ["id: a8f3kq ok", "id: 7hh2pz ok"]],
  [false, "Wrote 900 bytes to /tmp/run-b/out", ["Wrote 5 bytes to /tmp/run-a/x"]],
  [false, "Thinking.Thinking.Thinking.Thinking.", ["Thinking.", "Thinking.Thinking.Thinking."]],
  [false, "", ["Done"]],
  [true, "✗", ["✓"]],
  [true, String.raw`{"out":"\u9519\u8bef"}`, ['{"out":""}']],
])("%s: %j against %j", (expected, trouble, plays) => {
  expect(isTold(trouble, plays)).toBe(expected);
});

test("a code of ours counts, unless it always stands there", () => {
  expect(isTold("status 503", ["status 200"], [], ["503"])).toBe(true);
  expect(isTold("status 200 in 0.503 s", ["status 200 in 0.1 s"], [], ["503"])).toBe(false);
  expect(isTold("build 503", ["build 503"], [], ["503"])).toBe(false);
});
