// Nothing is paid for on a machine that cannot build a stack.
import { chmodSync, cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { say, startModel } from "../../support/model.ts";
import { REPO } from "../../support/project.ts";
import {
  createQueueProject,
  eventually,
  startSharedRedis,
  startWorker,
} from "../../support/queue.ts";

test("a live stack is refused before any request until its solution builds, which is proved once", async () => {
  const project = createQueueProject();
  cpSync(join(REPO, "suites", "node-cli"), join(project.dir, "stack"), { recursive: true });
  const suite = parse(project.read("stack/suite.yaml"));
  const checks = [{ type: "command", run: "maker" }, ...suite.checks];
  project.write({
    "stack/suite.yaml": { ...suite, id: "made", requires: ["node", "maker"], checks },
  });
  const install = (version: string, code: number) => {
    const script = `#!/bin/sh\n[ "$1" = --version ] && echo ${version} && exit\necho too old; exit ${code}\n`;
    project.write({ "tools/maker": script });
    chmodSync(join(project.dir, "tools", "maker"), 0o755);
  };
  let requests = 0;
  const model = await startModel(() => {
    requests++;
    return say("No.");
  });
  const env = { PATH: `${join(project.dir, "tools")}:${project.env.PATH}` };
  const live = ["--suite", "stack", "--agent", "reference", "--base-url", model.url];

  const stack = ["--stack", "flutter-webview", ...live.slice(2), "--allow-unverified"];
  project.write({ "tools/gradle": "#!/bin/sh\nexit 1", "tools/flutter": "#!/bin/sh\nexit 1" });
  for (const name of ["gradle", "flutter"]) chmodSync(join(project.dir, "tools", name), 0o755);
  const bare = await project.cli(["run", ...stack], { env });
  expect([bare.code, requests, bare.stderr]).toEqual([2, 0, expect.stringContaining("No part of")]);

  install("4.4.1", 1);
  for (const command of [["run", "--allow-unverified"], ["enqueue"]]) {
    const refused = await project.cli([...command, ...live], { env });
    expect([refused.code, requests]).toEqual([2, 0]);
    expect(refused.stderr).toMatch(/solution of made fails on this machine.*too old/s);
  }

  install("9.3.1", 0);
  const first = await project.cli(["run", ...live], { env });
  expect([first.code, requests > 0], first.stderr).toEqual([1, true]);
  expect(first.stderr).toContain("Building the solution");
  const second = await project.cli(["run", ...live], { env });
  expect(second.code).toBe(1);
  expect(second.stderr).not.toContain("Building the solution");

  const paid = requests;
  project.env.DHELIX_E2E_REDIS_URL = (await startSharedRedis(project)).url;
  const run = await project.enqueue([...live, "--no-start"], env);
  install("4.4.1", 1);
  await startWorker(project, "remote", [], env);
  await eventually(() => project.ok(["status", run])).toMatch(/waiting.*solution of made fails/);
  expect(requests).toBe(paid);
}, 240_000);
