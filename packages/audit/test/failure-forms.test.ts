import { expect, test } from "vitest";
import { freezeCalibration, thawCalibration } from "../../fixtures/src/cassette/calibration.ts";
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
  const thawed = thawCalibration(freezeCalibration({ failure: { tool } })).failure.tool;
  for (const pattern of [tool, thawed]) {
    const isFailure = (code) => new RegExp(pattern, "m").test(result(code));
    expect([0, 1, 127].map(isFailure)).toEqual([false, true, true]);
  }
});

test("an agent that says nothing of a failure has no form for it", () => {
  expect(
    failurePattern({ exits: ["sample", "sample"], refusals: [], successes: ["sample"] }),
  ).toBeUndefined();
});

test.each(["(a+)+$", String.raw`\d+\d+x`, ".*.*x"])(
  "a cassette cannot bring the pattern %s",
  (tool) => {
    expect(thawCalibration({ failure: { tool } }).failure).toBeUndefined();
    const asText = new RegExp(thawCalibration({ failureForms: [[tool]] }).failure.tool);
    expect([tool, "aa", "12x"].map((text) => asText.test(text))).toEqual([true, false, false]);
  },
);
