// What users stored with a release must open in every later one. CAPTURE_RELEASE=NAME adds what this version stores.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPO } from "../support/project.ts";
import { createQueueProject, startSharedRedis } from "../support/queue.ts";
import { captureState, restoreState } from "../support/stored-state.ts";

const RELEASED = join(REPO, "test", "released");
const SUITE = ["--suite", "greeting/suite.yaml"];
const REFERENCE = [...SUITE, "--agent", "reference"];
const ASKS = ["--suite", "asks.yaml", "--agent", "talker/agent.yaml", "--mode", "scripted"];
const AUDIT = [
  ...["audit", "--agent", "talker/agent.yaml", "--drill", "earlier-turns,rate-limit,empty-reply"],
  ...["--baseline", "audit-baseline.json"],
];

const TALKER = `const { OPENAI_BASE_URL: url, OPENAI_API_KEY: key } = process.env;
const body = JSON.stringify({ model: "m", messages: [{ role: "user", content: process.argv[2] }] });
const reply = await fetch(url + "/chat/completions", { method: "POST", headers: { authorization: "Bearer " + key }, body });
console.log((await reply.json()).choices[0].message.content);
`;

test.runIf(process.env.CAPTURE_RELEASE)("captures what this version stores", async () => {
  const project = createQueueProject({
    "plan.yaml": {
      formatVersion: 1,
      suites: ["./greeting/suite.yaml"],
      agents: ["reference"],
      mode: "replay",
    },
    "talker/agent.yaml": {
      formatVersion: 1,
      id: "talker",
      command: ["node", "{dir}/agent.mjs", "{prompt}"],
    },
    "talker/agent.mjs": TALKER,
    "asks.yaml": {
      id: "asks",
      script: "./answers.yaml",
      turns: [
        { prompt: "What is two and two?", checks: [{ type: "response_contains", any: ["four"] }] },
      ],
    },
    "answers.yaml": { turns: [{ steps: [{ say: "Five." }] }] },
  });
  const redis = await startSharedRedis(project);
  await project.ok(["init", "greeting"]);
  project.write({
    "report.json": await project.ok([
      "run",
      ...REFERENCE,
      "--mode",
      "scripted",
      "--record",
      "--json",
    ]),
  });
  await project.run(ASKS);
  await project.enqueue([
    ...REFERENCE,
    "--mode",
    "replay",
    "--repeat",
    "3",
    "--no-start",
    "--redis",
    redis.url,
  ]);
  // These three are what test/slow/queue/upgrade.test.ts takes up.
  const shared = ["--redis", redis.url];
  project.onCleanup(() => project.cli(["daemon", "stop", ...shared]));
  await project.ok(["daemon", "start", "--queue", "now", ...shared]);
  await project.cli(["enqueue", ...ASKS, "--queue", "now", "--follow", ...shared]);
  await project.enqueue(["--plan", "plan.yaml", "--queue", "later", "--out", "out", ...shared]);
  await project.ok(["daemon", "stop", ...shared]);
  await project.ok(["schedule", "add", "yearly", "--cron", "0 2 1 1 *", "--plan", "plan.yaml"]);

  const elsewhere = { DHELIX_E2E_HOME: join(project.root, "audit-state") };
  await project.cli([...AUDIT, "--update-baseline"], { env: elsewhere });
  const text = await captureState(project, redis);
  expect(text).not.toContain(project.root);
  writeFileSync(join(RELEASED, `${process.env.CAPTURE_RELEASE}.json`), text, { flag: "wx" });
});

test.each(readdirSync(RELEASED))("everything in %s still opens", async (name) => {
  const project = createQueueProject();
  const redis = await startSharedRedis(project);
  await restoreState(readFileSync(join(RELEASED, name), "utf8"), project, redis);
  const [passed, failed, queued] = readdirSync(join(project.state, "runs")).sort();

  const stored = JSON.parse(project.read("report.json"));
  const { sessions } = await project.report(passed);
  expect(sessions).toMatchObject(stored.sessions);
  expect((await project.report(failed)).sessions).toMatchObject([{ verdict: "failed" }]);
  expect(await project.ok(["report", passed, "--format", "atif"])).toContain("Howdy");
  await project.ok(["regrade", passed]);
  await project.ok(["compare", "report.json", passed]);

  await project.ok(["cassette", "verify", ...SUITE]);
  expect((await project.run(["--plan", "plan.yaml"])).session).toMatchObject({ verdict: "passed" });
  const talker = await project.run(ASKS);
  expect(talker.session.turns).toMatchObject([{ checks: [{ verdict: "failed" }] }]);
  if (existsSync(join(project.dir, "audit-baseline.json"))) await project.ok(AUDIT);

  const shared = ["--redis", redis.url];
  project.onCleanup(() => project.cli(["daemon", "stop", ...shared]));
  await project.ok(["daemon", "start", ...shared]);
  await project.ok(["tail", queued, ...shared]);
  const finished = await project.report(queued, ...shared);
  expect(finished.sessions.map(({ verdict }) => verdict)).toEqual(["passed", "passed", "passed"]);
});
