import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type Project, REPO } from "../../support/project.ts";
import { createQueueProject, startSharedRedis } from "../../support/queue.ts";
import { hostBoundName, restoreState } from "../../support/stored-state.ts";

const REPLAY = ["--scenario", "instruction-adherence", "--agent", "reference", "--mode", "replay"];

function install(project: Project) {
  const installed = join(project.root, "installed");
  for (const part of ["bin", "dist", "suites", "recordings", "package.json"]) {
    cpSync(join(REPO, part), join(installed, part), { recursive: true });
  }
  const cli = (...args: string[]) =>
    spawnSync(process.execPath, [join(installed, "bin/dhelix-e2e.mjs"), ...args], {
      cwd: project.dir,
      env: project.env,
      encoding: "utf8",
    });
  return { installed, dist: join(installed, "dist"), cli };
}

/** As a build from changed sources does, gives every chunk another name. */
function renameChunks(dist: string) {
  const renamed = (text: string) => text.replace(/(-[0-9a-f]{8})\.js/g, "$1-next.js");
  const chunks = readdirSync(join(dist, "chunks")).map((name) => join(dist, "chunks", name));
  for (const path of [join(dist, "cli.js"), ...chunks]) {
    writeFileSync(path, renamed(readFileSync(path, "utf8")));
    renameSync(path, renamed(path));
  }
}

test("a daemon grades as before while its installation is replaced, and takes no run of another build", async () => {
  const project = createQueueProject();
  const { dist, cli } = install(project);
  expect(cli("daemon", "start").status).toBe(0);

  renameChunks(dist);
  renameSync(join(dist, "agents"), join(dist, "not-built-yet"));
  expect(cli("enqueue", ...REPLAY)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("The daemon still runs another build"),
  });
  // Its checks load a parser, and --out loads every format.
  await project.ok(["enqueue", ...REPLAY, "--out", "out", "--follow"]);
  renameSync(join(dist, "not-built-yet"), join(dist, "agents"));
  expect(project.read("out/report.html")).toContain("instruction-adherence");

  await project.ok(["daemon", "stop"]);
  expect(cli("enqueue", ...REPLAY, "--follow")).toMatchObject({
    status: 0,
    stderr: expect.not.stringContaining("another build"),
  });
  expect(readdirSync(join(project.state, "daemon/private/code"))).toHaveLength(1);
});

test.each(["its snapshot", "the new installation"])(
  "a reference session that waited while the installation moved runs from %s",
  async (source) => {
    const project = createQueueProject();
    const { installed, cli } = install(project);
    expect(cli("enqueue", ...REPLAY, "--queue", "later", "--repeat", "2").status).toBe(0);
    cli("daemon", "stop");
    // Earlier releases took none of the reference agent.
    if (source !== "its snapshot") rmSync(join(project.state, "snapshots"), { recursive: true });
    renameSync(installed, `${installed}-moved`);
    await project.ok(["daemon", "start", "--queue", "later"]);
    await project.ok(["tail", "last"]);
  },
);

test.each(["the same", "another"])(
  "what commit 1b21e03 queued, froze and scheduled goes on under %s host name",
  async (host) => {
    const project = createQueueProject();
    const redis = await startSharedRedis(project);
    const stored = readFileSync(join(REPO, "test/released/0.1.0-1b21e03.json"), "utf8");
    const name = hostBoundName(project, host === "another" ? "cafe.local" : undefined);
    await restoreState(stored.replaceAll("<<MACHINE>>", name), project, redis);
    if (host === "another") {
      const line = JSON.stringify({ worker: name, msg: "daemon started" });
      writeFileSync(join(project.state, "daemon/private/daemon.log"), `${line}\n`);
    }
    const [frozen, waiting] = readdirSync(join(project.state, "runs")).sort().slice(3);
    const shared = ["--redis", redis.url];
    project.onCleanup(() => project.cli(["daemon", "stop", ...shared]));
    await project.ok(["daemon", "start", "--queue", "now,later", ...shared]);
    await project.ok(["tail", waiting, ...shared]);
    expect(JSON.parse(project.read("out/report.json")).verdict).toBe("passed");

    rmSync(join(project.dir, "talker"), { recursive: true });
    await project.cli(["resume", frozen, "--repeat", "2", "--follow", ...shared]);
    const answered = { turns: [{ checks: [{ verdict: "failed" }] }] };
    expect((await project.report(frozen, ...shared)).sessions).toMatchObject([answered, answered]);
    expect(await project.ok(["schedule", "list"])).toContain("yearly");
  },
);
