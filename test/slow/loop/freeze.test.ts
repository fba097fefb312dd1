import { expect, test } from "vitest";
import { createProject } from "../../support/project.ts";

test("scenarios with starting files and hidden tests, and a stack, pass the same checks once frozen", async () => {
  const project = createProject();
  const scripted = ["--agent", "reference", "--mode", "scripted"];
  const checksOf = ({ verdict, turns, checks }) => [
    verdict,
    [...turns.flatMap((turn) => turn.checks), ...checks].map((one) => [one.label, one.verdict]),
  ];
  const played = await project.run([
    "--suite",
    "error-recovery,context-retention,node-cli",
    ...scripted,
  ]);
  expect([played.code, played.report.sessions.length]).toEqual([0, 3]);
  const suites = [];
  for (const { id, suite } of played.report.sessions) {
    const { code, stderr } = await project.cli(["freeze", "last", "--session", id, "--out", suite]);
    expect(code, stderr).toBe(0);
    suites.push(`${suite}/suite.yaml`);
  }
  const frozen = await project.run(["--suite", suites.join(), ...scripted]);
  expect(frozen.report.sessions.map(checksOf)).toEqual(played.report.sessions.map(checksOf));
}, 600_000);
