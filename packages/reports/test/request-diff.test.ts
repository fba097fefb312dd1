import fc from "fast-check";
import { expect, test } from "vitest";
import { changedLayout, layoutChange } from "../../fixtures/src/conversation/layout.ts";
import { describeDiff, diffLines, diffRequest } from "../src/requests/diff.ts";
import { printRequestDiff } from "../src/requests/print.ts";

const SEEDED = { seed: 1, numRuns: 200 };
const lines = fc.array(fc.constantFrom("a", "b", "c", ""), { minLength: 1, maxLength: 12 });

test("a diff holds both sides whole, and in order", () => {
  const holdsBoth = (before: string[], now: string[]) => {
    const changes = diffLines(before.join("\n"), now.join("\n"));
    const without = (fate) => changes.filter((one) => one.fate !== fate).map(({ text }) => text);
    expect([without("came"), without("left")]).toEqual([before, now]);
  };
  fc.assert(fc.property(lines, lines, holdsBoth), SEEDED);
  const many = (word) => Array.from({ length: 1100 }, (_, at) => `${word} ${at}`);
  holdsBoth(many("old"), many("new"));
});

test("a logged layout comes back as it was", () => {
  const comesBack = (first: string[], second: string[]) => {
    const [before, now] = [first, second].map((messages) => ({ field: "input", messages }));
    expect(changedLayout(before, layoutChange(before, now))).toEqual(now);
  };
  fc.assert(fc.property(lines, lines, comesBack), SEEDED);
});

test("a result that was cut short is an edit, and is printed from where it changes", () => {
  const start = "x".repeat(300);
  const parts = [
    { label: "settings", text: "{}", identity: "settings" },
    { label: "system", text: "Be brief.", identity: "system" },
    { label: "user", text: "Read it." },
    { label: "result", text: `${start} and the rest`, identity: "result a" },
    { label: "result", text: `${start} [cut]`, identity: "result a" },
  ];
  const common = { turn: 0, form: "", settings: 0, tools: [], field: "input", reply: "" };
  const requests = [
    { ...common, index: 0, items: [1, 2, 3], sizes: [1, 1] },
    { ...common, index: 1, items: [1, 4], sizes: [1], follows: 0 },
  ];
  const sent = { parts, requests };
  expect(describeDiff(diffRequest(sent, requests[1]))).toBe("1 item left, 1 edited");
  expect(printRequestDiff(sent, {}).split("\n").slice(2)).toEqual([
    "- input[0] user: Read it.",
    expect.stringMatching(/^- input\[0\] result: …x+ and the rest$/),
    expect.stringMatching(/^\+ input\[0\] result: …x+ \[cut\]$/),
  ]);
  expect(printRequestDiff(sent, { turn: 0, exchange: 0 })).toBe("");
});
