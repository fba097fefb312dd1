// The example, run as its first line says. test/slow/loop/open-session.test.ts has the rest.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { createProject, REPO } from "../support/project.ts";

test("the example passes under node:test, and its sessions are stored as runs", async () => {
  const project = createProject();
  const args = ["--test", "--test-reporter=tap", join(REPO, "examples/tests/reference.test.mjs")];
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    cwd: project.dir,
    env: project.env,
  });
  expect(stdout).toContain("# pass 3");
  const report = JSON.parse((await project.cli(["report", "last~2", "--format", "json"])).stdout);
  expect(report.sessions).toMatchObject([{ verdict: "passed", suite: "test", totalTurns: 2 }]);
});
