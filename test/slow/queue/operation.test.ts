import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventsOf } from "../../support/project.ts";
import {
  createQueueProject,
  eventually,
  filesHolding,
  KEY,
  startGatedModel,
  startNotesModel,
} from "../../support/queue.ts";

test("a run of high priority takes the next free place", async () => {
  const project = createQueueProject();
  const model = await startGatedModel(0);
  await project.ok(["daemon", "start", "--concurrency", "1"]);
  const overnight = await project.enqueue([
    ...model.flags,
    "--model",
    "overnight",
    "--repeat",
    "3",
  ]);
  await eventually(() => model.gate.held).toBe(1);
  await project.enqueue([...model.flags, "--model", "quick", "--priority", "high"]);
  model.gate.open();
  await project.ok(["tail", overnight]);
  const order = model.requests.filter((_, at) => at % 4 === 0).map(({ body }) => body.model);
  expect(order).toEqual(["overnight", "quick", "overnight", "overnight"]);
});

test("a daemon with no limit of its own runs as many sessions at once as the run asks for", async () => {
  const project = createQueueProject();
  const model = await startGatedModel(0);
  const run = await project.enqueue([...model.flags, "--repeat", "5", "--concurrency", "4"]);
  await eventually(() => model.gate.held).toBe(4);
  expect((await project.json(["status", run, "--json"])).counts).toEqual({
    running: 4,
    waiting: 1,
  });
});

test("a run that Redis has lost is queued again from the disk, unless it was cancelled", async () => {
  const project = createQueueProject();
  const model = await startGatedModel(0);
  const kept = await project.enqueue(model.flags);
  const dropped = await project.enqueue(model.flags);
  await project.ok(["daemon", "stop"]);
  rmSync(join(project.state, "daemon/private/redis"), { recursive: true });
  model.gate.open();
  await project.ok(["cancel", dropped]);
  await project.ok(["daemon", "start"]);
  await project.ok(["tail", kept]);
  expect(await project.json(["status", dropped, "--json"])).toMatchObject({
    state: "finished",
    verdict: "cancelled",
  });
});

test("a rate limit spaces out the starts of sessions", async () => {
  const project = createQueueProject();
  const model = await startNotesModel();
  await project.ok(["daemon", "limit", "--rate", "1/6s"]);
  const run = await project.enqueue([...model.flags, "--repeat", "2", "--follow"]);
  const [first, second] = (await project.report(run)).sessions.map((session) =>
    Date.parse(eventsOf(session)[0].ts),
  );
  expect(Math.abs(second - first)).toBeGreaterThan(3000);
});

test.each([["run"], ["enqueue", "--follow"]])(
  "%s stops after three refused keys, and resume takes a new one",
  async (...command) => {
    const project = createQueueProject();
    const model = await startNotesModel((_, { headers }, response) => {
      if (headers.authorization === `Bearer ${KEY}`) return undefined;
      return response
        .writeHead(401)
        .end(`{"error":{"message":"Incorrect API key: ${headers.authorization}"}}`);
    });
    const args = [
      ...command,
      ...model.flags,
      "--api-key-env",
      "OPENAI_API_KEY",
      "--repeat",
      "5",
      "--concurrency",
      "1",
    ];
    const stopped = await project.cli(args, { env: { OPENAI_API_KEY: "sk-revoked-0001" } });
    expect([stopped.code, stopped.stderr]).toEqual([
      1,
      expect.stringContaining("authentication or quota error"),
    ]);
    expect(model.requests).toHaveLength(3);
    expect((await project.cli(["resume", "last"])).stderr).toContain("needs OPENAI_API_KEY");
    await project.cli(["resume", "last", "--follow"], { env: { OPENAI_API_KEY: KEY } });
    expect((await project.json(["status", "last", "--json"])).counts).toEqual({
      errored: 3,
      passed: 2,
    });
    await project.ok(["daemon", "stop"]);
    expect(filesHolding(project.root, "sk-revoked")).toEqual([]);
  },
);

test("editing the agent or the suite after enqueue changes nothing in the run", async () => {
  const agent = `import { writeFileSync } from "node:fs";
    import { word } from "a-package";
    await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
      method: "POST",
      headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY, "content-type": "application/json" },
      body: JSON.stringify({ model: "m", messages: [{ role: "user", content: process.argv[2] }] }),
    });
    for (const turn of [0, 1]) writeFileSync("note-" + turn + ".txt", word);`;
  const project = createQueueProject({
    "agent.yaml": {
      id: "mine",
      calibrate: false,
      command: ["node", "{dir}/agent.mjs", "{prompt}"],
    },
    "agent.mjs": agent,
    "node_modules/a-package/package.json": { type: "module", main: "index.js" },
    "node_modules/a-package/index.js": 'export const word = "chat-1";',
    ".env": `OPENAI_API_KEY=${KEY}`,
  });
  const model = await startGatedModel(0);
  const run = await project.enqueue([
    "--suite",
    "suite.yaml",
    "--agent",
    "agent.yaml",
    "--base-url",
    model.url,
    "--api-key-env",
    "OPENAI_API_KEY",
    "--repeat",
    "2",
    "--concurrency",
    "1",
  ]);
  project.write({ "agent.mjs": "process.exit(1);", "suite.yaml": "broken: [" });
  model.gate.open();
  await project.ok(["tail", run]);
  const [snapshot] = readdirSync(join(project.state, "snapshots"));
  expect(readdirSync(join(project.state, "snapshots", snapshot, project.dir))).toEqual([
    "agent.mjs",
    "agent.yaml",
    "node_modules",
  ]);
});

test("a schedule enqueues its plan with the daemon's key until it is removed", async () => {
  const project = createQueueProject();
  const model = await startNotesModel();
  project.write({
    "nightly.yaml": {
      suites: ["suite.yaml"],
      agents: ["reference"],
      models: [{ name: "m", baseUrl: model.url, apiKeyEnv: "OPENAI_API_KEY" }],
    },
  });
  const add = ["schedule", "add", "--plan", "nightly.yaml", "--cron"];
  expect((await project.cli([...add, "0 2"])).code).toBe(2);
  await project.ok(["daemon", "start"], { OPENAI_API_KEY: KEY });
  await project.ok([...add, "*/3 * * * * *"], { OPENAI_API_KEY: `${KEY}-shell` });
  const lastRun = async () =>
    (await project.json(["schedule", "list", "--json"])).schedules[0].last?.runId;
  await eventually(lastRun).toBeDefined();
  await project.ok(["tail", await lastRun()]);
  expect(model.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  await project.ok(["schedule", "remove", "nightly"]);
  expect(await project.ok(["schedule", "list"])).toBe("No schedules.");
  await eventually(() => readdirSync(join(project.state, "daemon/private/nights"))).toEqual([]);
});

test("prune and retention delete finished runs, and never one that is running", async () => {
  const project = createQueueProject();
  const quick = await startNotesModel();
  const slow = await startGatedModel(1);
  const finished = await project.enqueue([...quick.flags, "--follow"]);
  const running = await project.enqueue(slow.flags);
  await eventually(() => slow.gate.held).toBe(1);
  expect(await project.ok(["prune"])).toBe("");
  expect(await project.ok(["prune", "--older-than", "0", "--dry-run"])).toBe(finished);
  expect(await project.ok(["prune", "--older-than", "0"])).toBe(finished);
  expect(readdirSync(join(project.state, "runs"))).toEqual([running]);

  await project.ok(["daemon", "stop"]);
  expect(await project.ok(["prune", "--older-than", "0"])).toBe("");
  slow.gate.open();
  await project.ok(["daemon", "start", "--retain", "1s"]);
  await eventually(() => existsSync(join(project.state, "runs", running))).toBe(false);
  expect(slow.steps()).toEqual([0, 1, 1, 2, 3]);
});
