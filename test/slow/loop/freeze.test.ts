import { expect, test } from "vitest";
import { createProject, SCRIPTED, scriptedSuite } from "../../support/project.ts";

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

test("commands that move between folders by their full paths still work once frozen", async () => {
  const run = "mkdir a b && cd /workspace/a && touch one && cd /workspace/b && touch two";
  const checks = [{ type: "file_exists", path: "b/two" }];
  const project = createProject(scriptedSuite([{ steps: [{ run }, { say: "Done." }], checks }]));
  await project.run(SCRIPTED);
  const { stderr } = await project.cli(["freeze", "last", "--out", "kept"]);
  expect(stderr).toContain("runs only in the sandbox");
  const frozen = await project.run([
    "--suite",
    "kept",
    "--agent",
    "reference",
    "--mode",
    "scripted",
  ]);
  expect(frozen.session.verdict).toBe("passed");
});
