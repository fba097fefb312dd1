import { expect, test } from "vitest";
import { grade, outcome } from "./support.ts";

const HALF = 'export function half(n) { if (n % 2) throw new Error("It is odd."); return n / 2; }';
const SOLUTION = {
  turns: [{ steps: [{ write: { path: "half.mjs", content: HALF } }, { say: "Done." }] }],
};

function tried(code, { call = "half(<n>)", ...suite } = {}) {
  return grade(
    { "half.mjs": code, "../solution.yaml": SOLUTION },
    [{ type: "hidden_tests", module: "half.mjs", calls: [{ call, says: ["odd"] }] }],
    { suite: { solution: "solution.yaml", inputs: { n: { from: 1, to: 8 } }, ...suite } },
  );
}

test.each([
  [HALF.replace('new Error("It is odd.")', '"Odd!"'), outcome("passed", "8 of 8")],
  [HALF.replace("It is odd.", "No."), outcome("failed", /^4 of 8 .*to throw "odd"/)],
  [HALF.replace("n / 2", "n > 6 ? 0 : n / 2"), outcome("failed", /^7 of 8 .*half\(8\).*give 4/)],
  ["export const other = 1;", outcome("failed", /^0 of 8/)],
])("hidden tests of %s", async (code, expected) => {
  expect(await tried(code)).toMatchObject([expected]);
});

test.each([
  [{ call: "half(<m>)" }, /uses <m>, which is no input/],
  [{ inputs: { n: ["<n>1", "1"] } }, /never ends/],
  [{ solution: undefined }, /needs the suite's "solution"/],
  [{ call: "halve(<n>)" }, /solution cannot answer halve/],
])("a suite with %j is refused", async (mistake, message) => {
  await expect(tried(HALF, mistake)).rejects.toThrow(message);
});
