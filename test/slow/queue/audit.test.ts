import { expect, test } from "vitest";
import { createQueueProject } from "../../support/queue.ts";

const QUICK = ["--agent", "reference", "--audit", "--quick"];

test("the daemon plays a queued audit, and the reference agent raises nothing", async () => {
  const project = createQueueProject();
  const run = await project.enqueue([...QUICK, "--follow"]);
  const { bugs, sessions, verdict } = await project.report(run);
  expect({ bugs, verdict }).toEqual({ bugs: [], verdict: "passed" });
  expect(sessions.filter(({ worker }) => !worker)).toEqual([]);
  const played = sessions.flatMap(({ suite, drill }) => drill.cases ?? suite);
  expect(played).toEqual(expect.arrayContaining(["edit+crlf@0", "earlier-turns"]));
  // It has no mixes, and leaves out the slow subjects.
  expect(played.filter((id) => /^fill|@[1-9]/.test(id))).toEqual([]);
  expect(await project.ok(["audit", "--run", run])).toMatch(/^# Audit of reference \S+: no errors/);
}, 300_000);

test("--quick without --audit is refused, with the fix", async () => {
  const { code, stderr } = await createQueueProject().cli(["enqueue", "--quick"]);
  expect(stderr).toContain("Add --audit");
  expect(code).toBe(2);
});
