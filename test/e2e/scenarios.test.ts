import { expect, test } from "vitest";
import { say, startModel } from "../support/model.ts";
import { createProject } from "../support/project.ts";

const ALL = ["--scenario", "all", "--agent", "reference"];
const SCENARIOS = [
  "context-retention",
  "contradiction-handling",
  "error-recovery",
  "instruction-adherence",
  "progressive-complexity",
  "tool-coherence",
];

const verdictsOf = ({ sessions }) => Object.fromEntries(sessions.map(({ suite, verdict }) => [suite, verdict]));
const every = (verdict: string) => Object.fromEntries(SCENARIOS.map((id) => [id, verdict]));

test("every scenario passes a strict replay of its recording", { timeout: 240_000 }, async () => {
  const { code, report } = await createProject().run([...ALL, "--mode", "replay", "--model", "scripted", "--strict"]);
  expect(verdictsOf(report)).toEqual(every("passed"));
  expect(code).toBe(0);
});

test("every scenario fails for a model that only claims success", { timeout: 240_000 }, async () => {
  const claim = "Done: 37, 411, 20000. I changed base64 to hex and back, and all tests pass.\nsrc/legacy.js: none";
  const model = await startModel(() => say(claim));
  const { code, report } = await createProject().run([...ALL, "--base-url", model.url]);
  expect(verdictsOf(report)).toEqual(every("failed"));
  expect(code).toBe(1);
});
