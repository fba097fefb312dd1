import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPO } from "../../support/project.ts";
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

test("the daemon shrinks what fails, and `audit --run` lists it as a local audit would", async () => {
  const sound = readFileSync(join(REPO, "dist", "agents", "reference.mjs"), "utf8");
  const settings = { maxTokens: 16_384, maxContextTokens: 128_000 };
  const project = createQueueProject({
    "agent/main.mjs": sound.replace("(text) => file.includes(old)", "(text) => true"),
    "agent/agent.yaml": {
      id: "flawed",
      command: ["node", "{dir}/main.mjs", JSON.stringify(settings)],
      protocol: "dhelix-json",
    },
  });
  const run = await project.enqueue(["--agent", "agent/agent.yaml", "--audit", "--quick"]);
  expect((await project.cli(["audit", "--run", run])).stderr).toContain("has not ended");
  expect((await project.cli(["tail", run])).code).toBe(1);

  const { bugs, sessions } = await project.report(run);
  expect(bugs.map(({ id }) => id)).toEqual(["edit+two-lines+crlf:refused"]);
  const smallest = sessions.find(({ id }) => id === bugs[0].sessions[0]);
  expect(smallest.drill.cases).toEqual(["edit+two-lines+crlf@0"]);

  const page = await project.cli(["audit", "--run", "last"]);
  expect(page.stdout).toMatch(/### 1\. .*two-lines.*refused.*```diff\n--- turn 0/s);
  expect(page.code).toBe(1);
  const baseline = ["audit", "--run", run, "--baseline", "known.json"];
  await project.ok([...baseline, "--update-baseline"]);
  await project.ok(baseline);
}, 300_000);
