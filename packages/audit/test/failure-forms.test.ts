import { expect, test } from "vitest";
import { storedCalibration } from "../../fixtures/src/cassette/schema.ts";
import { failurePattern } from "../src/calibration/failures.ts";

test.each([
  [(code) => `sample\nRückgabe: ${code}`],
  [(code) => JSON.stringify([{ aus: "sample\n", gut: code === 0 }])],
  [(code) => JSON.stringify({ aus: "sample\n", status: code })],
  [(code) => JSON.stringify([{ aus: `sample\n終了コード ${code}` }])],
  [(code) => `<rc>${code}</rc>\nsample`],
  [(code) => (code ? "Fehlgeschlagen\nsample" : "sample")],
])("a failure's form is found in any words, and a cassette keeps it: %#", (result) => {
  const samples = { exits: [result(37), result(41)], refusals: [], successes: [result(0)] };
  const tool = failurePattern(samples);
  const isFailure = (code) => new RegExp(tool, "m").test(result(code));
  expect([0, 1, 127].map(isFailure)).toEqual([false, true, true]);
  expect(storedCalibration.parse({ failure: { tool } }).failure).toEqual({ tool });
});

test("an agent that says nothing of a failure has no form for it", () => {
  expect(
    failurePattern({ exits: ["sample", "sample"], refusals: [], successes: ["sample"] }),
  ).toBeUndefined();
});

test.each(["(a+)+$", String.raw`\d+\d+x`, ".*.*x"])(
  "a cassette cannot bring the pattern %s",
  (tool) => {
    expect(storedCalibration.parse({ failure: { tool } }).failure).toBeUndefined();
  },
);
