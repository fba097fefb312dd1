import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, REPO, SCRIPTED, scriptedSuite } from "../../support/project.ts";

const LOGS = join(REPO, "packages", "agents", "test", "logs");
const PLAY = ["--suite", "e2e", "--agent", "reference", "--mode", "scripted"];

test("the suites from four agents' logs pass with an agent whose tools are sound", async () => {
  const project = createProject();
  for (const agent of ["dhelix", "claude", "codex", "pi"]) {
    const log = join(LOGS, `${agent}.jsonl`);
    const { code, stderr } = await project.cli(["freeze", "--log", log, "--out", `e2e/${agent}`]);
    expect(code, stderr).toBe(0);
  }
  const { report } = await project.run(PLAY);
  expect(report.sessions.map(({ verdict }) => verdict)).toEqual(Array(4).fill("passed"));
});

test("a run's own ATIF becomes a suite that passes", async () => {
  const steps = [
    { read: "a.txt" },
    { edit: { path: "a.txt", old: "1", new: "2" } },
    { say: "Done." },
  ];
  const project = createProject(scriptedSuite([{ steps }], { files: { "a.txt": "x = 1\n" } }));
  await project.run(SCRIPTED);
  project.write({ "run.json": (await project.cli(["report", "last", "--format", "atif"])).stdout });
  await project.cli(["freeze", "--log", "run.json", "--out", "e2e"]);
  expect(project.read("e2e/start/a.txt")).toBe("x = 1\n");
  const { session } = await project.run(PLAY);
  expect(session.turns[0].checks).toMatchObject([{ type: "file_equals", verdict: "passed" }]);
});
