import { execFile } from "node:child_process";
import { mkdirSync } from "node:fs";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { scriptedSuite } from "../../support/project.ts";
import { projectOf, USERS } from "../../support/users.ts";

const DISK_BYTES = 64 * 1024 * 1024;
/** Every writer stops here, so that no mistake in a test or in the product can fill a real disk. */
const TWICE_THE_DISK = 2 * DISK_BYTES;

function suiteIn(id: string, run: string) {
  const checks = [{ type: "file_contains", path: "note", substring: "written" }];
  const steps = [{ run: `${run}; echo written > note` }, { say: "Done." }];
  const files = scriptedSuite([{ steps, checks }], { id });
  return Object.fromEntries(Object.entries(files).map(([name, data]) => [`${id}/${name}`, data]));
}

/** Runs a script whose state folder is a small tmpfs that nothing else sees. Its processes end with it. */
async function onSmallDisk(user: string, script: string) {
  const project = projectOf(user, {
    ...suiteIn("logs", `yes | head -c ${TWICE_THE_DISK} > agent.log`),
    ...suiteIn("quiet", "sleep 1"),
    ...suiteIn("slow", "sleep 50"),
  });
  mkdirSync(project.state);
  project.handOver();
  const box = ["--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent"];
  const disk = ["--size", `${DISK_BYTES}`, "--tmpfs", project.state];
  const helpers = `cli() { "$NODE" "$BIN" "$@"; }
    enqueue() { cli enqueue --agent reference --mode scripted "$@"; }`;
  await promisify(execFile)("bwrap", [...box, ...disk, "sh", "-c", `${helpers}\n${script}`], {
    cwd: project.dir,
    env: { ...project.env, NODE: process.execPath, BIN: project.bin },
    uid: project.uid,
    gid: project.uid,
    timeout: 170_000,
  });
  return project;
}

describe.runIf(process.platform === "linux").each(USERS)("for %s", { timeout: 180_000 }, (user) => {
  test("a log that fills the disk fails its session, and the queue goes on", async () => {
    const project = await onSmallDisk(
      user,
      `enqueue --suite logs/suite.yaml,quiet/suite.yaml --repeat 2 --concurrency 2 --follow
      cli report last --format json > report.json
      cli daemon stop`,
    );
    const { sessions } = JSON.parse(project.read("report.json"));
    const filled = expect.stringMatching(/^failed: The session filled the disk.*agent\.log/);
    const passed = expect.stringMatching(/^passed/);
    const outcomes = sessions.map(({ verdict, message }) => `${verdict}: ${message}`);
    expect(outcomes).toEqual([filled, passed, filled, passed]);
  });

  test("cancel and prune work on a disk that something else has filled", async () => {
    const project = await onSmallDisk(
      user,
      `enqueue --suite slow/suite.yaml --repeat 2 --concurrency 1
      head -c ${TWICE_THE_DISK} /dev/zero > "$DHELIX_E2E_HOME/filler"
      cli cancel last > said 2>&1; echo "cancel $?" >> said
      until cli prune --older-than 1s 2>&1 | tee -a said | grep -q "Deleted 1"; do sleep 1; done
      cli daemon stop`,
    );
    expect(project.read("said")).toMatch(/cancelled: 2 cancelled.*\ncancel 0\n/s);
    expect(project.read("said")).not.toMatch(/^\s+at /m);
  });
});
