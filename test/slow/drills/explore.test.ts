import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createProject } from "../../support/project.ts";

const SLOW = { timeout: 15 * 60_000 };
const FOLDER = join(import.meta.dirname, "agent");
const SOUND = ["--agent", "agent/agent.yaml"];
const EXPLORE = ["audit", "--explore", "12", "--seed", "1", "--concurrency", "2"];

test("generated conversations raise nothing in the reference agent", SLOW, async () => {
  const { code, stdout } = await createProject().cli([...EXPLORE, "--agent", "reference"]);
  expect(stdout).toContain("no errors\n");
  expect(stdout).toContain("12 passed");
  expect(code).toBe(0);
});

test(
  "a failure is shrunk to a suite that tells a broken agent from the sound one",
  SLOW,
  async () => {
    const project = createProject();
    cpSync(FOLDER, join(project.dir, "agent"), { recursive: true });
    const sound = parse(project.read("agent/agent.yaml"));
    project.write({ "agent/flawed.yaml": { ...sound, env: { FLAW: "write-trims-content" } } });
    const flawed = ["--agent", "agent/flawed.yaml"];
    expect((await project.cli([...EXPLORE, ...flawed])).code).toBe(1);

    const written = readdirSync(join(project.dir, "audit-failures"));
    expect(written).toEqual(["switchable-a-file-is-written-as-asked"]);
    const path = join("audit-failures", written[0], "suite.yaml");
    const [first] = parse(project.read(path)).turns;
    expect(first.steps).toMatchObject([
      { write: { content: { repeat: 1 } } },
      { say: "Task 0 is done." },
    ]);
    expect((await project.run(["--suite", path, ...flawed])).session.verdict).toBe("failed");
    expect((await project.run(["--suite", path, ...SOUND])).session.verdict).toBe("passed");
  },
);
