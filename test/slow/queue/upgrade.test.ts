import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPO } from "../../support/project.ts";
import { createQueueProject, eventually } from "../../support/queue.ts";

/** As a build from changed sources does, gives every chunk another name. */
function renameChunks(dist: string) {
  const renamed = (text: string) => text.replace(/(-[0-9a-f]{8})\.js/g, "$1-next.js");
  const chunks = readdirSync(join(dist, "chunks")).map((name) => join(dist, "chunks", name));
  for (const path of [join(dist, "cli.js"), ...chunks]) {
    writeFileSync(path, renamed(readFileSync(path, "utf8")));
    renameSync(path, renamed(path));
  }
}

test("a daemon grades as before while its installation is replaced, and enqueue says that it is out of date", async () => {
  const project = createQueueProject();
  const installed = join(project.root, "installed");
  const dist = join(project.root, "installed/dist");
  for (const part of ["bin", "dist", "suites", "recordings", "package.json"]) {
    cpSync(join(REPO, part), join(installed, part), { recursive: true });
  }
  const cli = (...args: string[]) =>
    spawnSync(process.execPath, [join(installed, "bin/dhelix-e2e.mjs"), ...args], {
      cwd: project.dir,
      env: project.env,
      encoding: "utf8",
    });
  expect(cli("daemon", "start").status).toBe(0);

  renameChunks(dist);
  renameSync(join(dist, "agents"), join(dist, "not-built-yet"));
  // Its checks load a parser, and --out loads every format.
  const selection = [
    "--scenario",
    "instruction-adherence",
    "--agent",
    "reference",
    "--mode",
    "replay",
  ];
  expect(cli("enqueue", ...selection, "--out", "out").stderr).toContain(
    "The daemon still runs another build",
  );
  await eventually(() => project.ok(["status", "last"])).toContain("is being rebuilt");

  renameSync(join(dist, "not-built-yet"), join(dist, "agents"));
  await project.ok(["tail", "last"]);
  expect(project.read("out/report.html")).toContain("instruction-adherence");

  await project.ok(["daemon", "stop"]);
  expect(cli("enqueue", ...selection, "--follow")).toMatchObject({
    status: 0,
    stderr: expect.not.stringContaining("another build"),
  });
  expect(readdirSync(join(project.state, "daemon/private/code"))).toHaveLength(1);
});
