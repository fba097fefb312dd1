import { execFile } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { callTool } from "../../support/model.ts";
import { BIN } from "../../support/project.ts";
import { createQueueProject, eventually, startNotesModel } from "../../support/queue.ts";

// The state folder is a small tmpfs that only this script sees. It is filled while the second session runs.
const SCRIPT = `
cli() { "$NODE" "$BIN" "$@"; }
cli daemon start --lock-timeout 4s
cli enqueue "$@" --repeat 3 --concurrency 1
until [ -e fill ]; do sleep 0.1; done
head -c 128M /dev/zero > "$DHELIX_E2E_HOME/filler"
truncate -s "-$ROOM" "$DHELIX_E2E_HOME/filler"
touch filled
for try in $(seq 60); do cli status last | grep "is full" > waiting && break; sleep 0.5; done
rm "$DHELIX_E2E_HOME/filler"
cli tail last
cli report last --format json > report.json
cli daemon stop
`;

// A daemon that meets a full disk gives up its reserve, so a session may see a little room just after a write has failed.
const LARGE_WRITE = callTool("bash_exec", {
  command: "head -c 6M /dev/zero > large && echo chat- > note-1.txt; rm large",
});

test.runIf(process.platform === "linux").each([
  ["a full disk", "0", undefined],
  ["a disk that is full only during the agent's write", "4M", LARGE_WRITE],
])("%s holds a run up, and loses none of it", { timeout: 180_000 }, async (_name, room, write) => {
  const project = createQueueProject();
  const model = await startNotesModel(async ({ chat, step }) => {
    if (chat !== "chat-2" || step !== 2) return;
    project.write({ fill: "" });
    await eventually(() => existsSync(join(project.dir, "filled"))).toBe(true);
    return write;
  });
  mkdirSync(project.state);
  const box = ["--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent"];
  const disk = ["--size", `${64 * 1024 * 1024}`, "--tmpfs", project.state];
  await promisify(execFile)(
    "bwrap",
    [...box, ...disk, "sh", "-c", SCRIPT, "sh", ...model.flags, "--sandbox", "off"],
    {
      cwd: project.dir,
      env: { ...project.env, NODE: process.execPath, BIN, ROOM: room },
      timeout: 170_000,
    },
  );
  expect(project.read("waiting")).toContain("is full");
  expect(JSON.parse(project.read("report.json")).sessions.map(({ verdict }) => verdict)).toEqual(
    Array(3).fill("passed"),
  );
  expect(model.steps().filter((step) => step < 2)).toHaveLength(6);
});
