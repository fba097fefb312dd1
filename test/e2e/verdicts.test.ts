import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, SCRIPTED, scriptedSuite } from "../support/project.ts";

const write = (content: string) => ({ write: { path: "fee.mjs", content } });
const FEE = "export const fee = (age) => (age < 18 ? 0 : 5);\n";
const DONE = { say: "Done." };

test("a failed advisory check is reported, and fails nothing", async () => {
  const checks = [
    { type: "file_exists", path: "fee.mjs" },
    { type: "read_before_edit", advisory: true },
  ];
  const project = createProject(scriptedSuite([{ steps: [write(FEE), DONE], checks }]));
  const { code, session } = await project.run([...SCRIPTED, "--out", "out"]);
  expect([code, session.verdict]).toEqual([0, "passed"]);
  expect(session.turns[0].checks[1]).toMatchObject({ verdict: "failed", advisory: true });
  expect(project.read("out/report.md")).toContain("advisory check");
  expect(project.read("out/junit.xml")).not.toContain("<failure");
});

test("earlier hidden tests follow the solution as it changes, and a failed session has a score", async () => {
  const hidden = { type: "hidden_tests", module: "fee.mjs", calls: ["fee(<age>)"] };
  const turns = (later: string) => [
    { steps: [write(FEE), DONE], checks: [hidden] },
    {
      steps: [write(later), DONE],
      checks: [{ type: "hidden_tests" }, { type: "backward_compatible" }],
    },
  ];
  const more = { solution: "solution.yaml", inputs: { age: { from: 16, to: 19 } } };
  const project = createProject({
    ...scriptedSuite(turns(FEE), more),
    "solution.yaml": scriptedSuite(turns(FEE.replace("18", "19")))["script.yaml"],
  });
  const { session } = await project.run([...SCRIPTED, "--out", "out"]);
  expect(session.turns.map(({ checks }) => checks[0].data)).toMatchObject([
    { held: 4, of: 4 },
    { held: 3, of: 4 },
  ]);
  expect(project.read("out/report.md")).toContain("75% after turn 1");
});

test("lint --mutate names the faults that the checks miss", async () => {
  const cases = [
    { call: "fee(3)", equals: 0 },
    { call: "fee(40)", equals: 5 },
  ];
  const checks = [{ type: "examples", module: "fee.mjs", cases }];
  const project = createProject(scriptedSuite([{ steps: [write(FEE), DONE], checks }]));
  const { code, stdout } = await project.cli(["lint", "suite.yaml", "--mutate", "--strict"]);
  expect(stdout).toContain("catch 3 of 5 planted faults");
  expect(stdout).toMatch(/missed.*fee.mjs:1: < made <=\n.*missed.*18 made 19/);
  expect(code).toBe(1);
});

test("validate builds a project that is kept read-only", async () => {
  const checks = [{ type: "command", run: "touch src/new && echo more >> src/old" }];
  const project = createProject({
    ...scriptedSuite([{ steps: [DONE], checks }], { checks }),
    "app/src/old": "",
  });
  const folder = join(project.dir, "app", "src");
  chmodSync(join(folder, "old"), 0o444);
  chmodSync(folder, 0o555);
  const { code, stdout } = await project.cli(["validate", "app", "--suite", "suite.yaml"]);
  chmodSync(folder, 0o755);
  expect(code, stdout).toBe(0);
});
