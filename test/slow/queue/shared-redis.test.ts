import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import {
  createQueueProject,
  eventually,
  filesHolding,
  KEY,
  startGatedModel,
  startNotesModel,
  startSharedRedis,
  startWorker,
} from "../../support/queue.ts";

async function createTeam(files?: Record<string, unknown>) {
  const project = createQueueProject(files);
  const redis = await startSharedRedis(project);
  Object.assign(project.env, { DHELIX_E2E_REDIS_URL: redis.url });
  return { project, redis };
}

test("a worker keeps its own key from an address that only the enqueuing shell paired with a key", async () => {
  const { project } = await createTeam();
  const model = await startGatedModel(Number.POSITIVE_INFINITY);
  await startWorker(project, "unpaired", [], { OPENAI_API_KEY: `${KEY}-vendor` });
  const paired = { OPENAI_API_KEY: `${KEY}-proxy`, OPENAI_BASE_URL: model.url };
  const run = await project.enqueue(model.flags, paired);
  await eventually(() => project.ok(["status", run])).toContain("together with OPENAI_BASE_URL");
  expect(model.requests).toEqual([]);

  await startWorker(project, "paired", [], paired);
  await project.ok(["tail", run]);
  expect(new Set(model.requests.map(({ headers }) => headers.authorization))).toEqual(
    new Set([`Bearer ${KEY}-proxy`]),
  );
});

test("a worker whose sandbox does not work leaves a live session to one whose does", async () => {
  const { project } = await createTeam({
    "bin/bwrap": "#!/bin/sh\necho 'No permissions' >&2; exit 1\n",
  });
  chmodSync(join(project.dir, "bin/bwrap"), 0o755);
  const model = await startNotesModel();
  await startWorker(project, "bare", [], {
    PATH: `${join(project.dir, "bin")}:${project.env.PATH}`,
  });
  const run = await project.enqueue(model.flags);
  await eventually(() => project.ok(["status", run])).toContain("only in a sandbox");
  expect(model.requests).toEqual([]);

  await startWorker(project, "confined", []);
  await project.ok(["tail", run]);
});

test("a worker paused past its lock stops and writes nothing, while another finishes the session", async () => {
  const { project, redis } = await createTeam();
  const model = await startGatedModel(2);
  const first = await startWorker(project, "first", [], { OPENAI_API_KEY: `${KEY}-worker` });
  const run = await project.enqueue([...model.flags, "--api-key-env", "OPENAI_API_KEY"], {
    OPENAI_API_KEY: `${KEY}-shell`,
  });
  await eventually(() => model.gate.held).toBe(1);
  first.child.kill("SIGSTOP");
  const stale = join(first.home, "runs", run, "sessions/001-notes-reference/events.jsonl");
  const before = readFileSync(stale, "utf8");
  const second = await startWorker(project, "second", [], { OPENAI_API_KEY: `${KEY}-worker` });
  await eventually(() => model.gate.held).toBe(2);
  model.gate.open();
  first.child.kill("SIGCONT");
  await eventually(() => first.output.stderr).toContain("session handed back");

  // A machine that has neither the run nor the workspace.
  const stranger = { DHELIX_E2E_HOME: join(project.root, "stranger") };
  await project.ok(["tail", "last"], stranger);
  const [session] = (await project.json(["report", run, "--format", "json"], stranger)).sessions;
  expect(session).toMatchObject({ verdict: "passed", dir: expect.stringContaining(second.home) });
  expect((await project.json(["status", "--json"], stranger)).workers).toHaveLength(2);
  expect(readFileSync(stale, "utf8")).toBe(before);
  expect(model.steps()).toEqual([0, 1, 2, 2, 3]);
  expect(new Set(model.requests.map(({ headers }) => headers.authorization))).toEqual(
    new Set([`Bearer ${KEY}-worker`]),
  );
  expect(
    [KEY, redis.password, "p%40ss"].flatMap((secret) => filesHolding(project.root, secret)),
  ).toEqual([]);
});

test("a session waits for a worker of its queue, and status says so; cancel needs no worker", async () => {
  const { project } = await createTeam();
  const model = await startNotesModel();
  const run = await project.enqueue([...model.flags, "--queue", "flutter", "--out", "out"]);
  expect(await project.ok(["status", run])).toContain('no worker serves the queue "flutter"');
  await project.ok(["cancel", run]);
  expect((await project.report(run)).verdict).toBe("cancelled");
  await project.ok(["resume", run]);
  await startWorker(project, "remote", ["--queue", "flutter"]);
  await project.ok(["tail", run]);
  expect(JSON.parse(project.read("out/report.json")).verdict).toBe("passed");
  expect((await project.json(["daemon", "status", "--json"])).running).toBe(false);
});

test("cancel reaches a remote worker, and takes a session from one that is frozen", async () => {
  const { project } = await createTeam();
  const model = await startGatedModel(1);
  const worker = await startWorker(project, "remote", []);
  for (const [at, isFrozen] of [false, true].entries()) {
    const run = await project.enqueue(model.flags);
    await eventually(() => model.gate.held).toBe(at + 1);
    if (isFrozen) worker.child.kill("SIGSTOP");
    await project.ok(["cancel", run]);
    expect((await project.report(run)).verdict).toBe("cancelled");
  }
});

test("a worker with another version of the agent leaves the session, and says why", async () => {
  const checkout = (folder: string, version: string) => ({
    [`${folder}/package.json`]: { name: "dhelix", version },
    [`${folder}/bin/dhelix.mjs`]: "",
  });
  const { project } = await createTeam({
    ...checkout("new", "2.0.0"),
    ...checkout("old", "1.0.0"),
  });
  const args = [
    "--suite",
    "suite.yaml",
    "--agent-path",
    "new",
    "--base-url",
    "http://127.0.0.1:1/v1",
    "--no-start",
  ];
  const run = await project.enqueue(args);
  rmSync(join(project.dir, "new"), { recursive: true });
  await startWorker(project, "remote", [], { DHELIX_BIN: join(project.dir, "old") });
  await eventually(() => project.ok(["status", run])).toMatch(
    /waiting.*needs dhelix 2\.0\.0, and .* has 1\.0\.0/,
  );
});

test("a queue's concurrency and a run's budget hold across workers", async () => {
  const { project } = await createTeam();
  const load = { now: 0, most: 0 };
  const model = await startNotesModel(async () => {
    load.most = Math.max(load.most, ++load.now);
    await delay(300);
    load.now--;
  });
  await Promise.all(["first", "second"].map((name) => startWorker(project, name, [])));
  expect(await project.ok(["daemon", "limit", "--concurrency", "1"])).toContain(
    "concurrency 1, rate off",
  );
  // Each reply costs 110 tokens, and a session takes four.
  const run = await project.enqueue([
    ...model.flags,
    "--repeat",
    "4",
    "--concurrency",
    "4",
    "--run-tokens",
    "600",
  ]);
  expect((await project.cli(["tail", run])).code).toBe(1);
  expect([load.most, model.requests.length]).toEqual([1, 6]);
  expect((await project.json(["status", run, "--json"])).counts).toEqual({
    passed: 1,
    cancelled: 3,
  });

  const stranger = { DHELIX_E2E_HOME: join(project.root, "stranger") };
  expect(await project.ok(["prune", "--older-than", "0"], stranger)).toBe("");
  expect(await project.ok(["prune", "--older-than", "0"])).toBe(run);
  expect((await project.json(["status", "--json"])).runs).toEqual([]);
});

test("a wrong password and a frozen Redis are reported before anything is stored", async () => {
  const { project, redis } = await createTeam();
  const { flags } = await startNotesModel();
  const wrong = await project.cli([
    "enqueue",
    ...flags,
    "--redis",
    `redis://:wrong@127.0.0.1:${redis.port}`,
  ]);
  expect([wrong.code, wrong.stderr]).toEqual([2, expect.stringContaining("WRONGPASS")]);
  redis.child.kill("SIGSTOP");
  for (const args of [["enqueue", ...flags], ["status"], ["daemon", "start"]]) {
    const frozen = await project.cli(args);
    expect([frozen.code, frozen.stderr]).toEqual([2, expect.stringContaining("no answer in 1s")]);
  }
  expect(existsSync(project.state)).toBe(false);
});

test("a TLS URL works when its certificate is trusted, and only then", async () => {
  const project = createQueueProject();
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(project.root, name));
  const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync(
    "openssl",
    ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject],
    {
      stdio: "ignore",
    },
  );
  const tls = [
    "--port",
    "0",
    "--tls-cert-file",
    cert,
    "--tls-key-file",
    key,
    "--tls-auth-clients",
    "no",
  ];
  const redis = await startSharedRedis(project, (port) => ["--tls-port", `${port}`, ...tls]);
  const args = [
    ...(await startNotesModel()).flags,
    "--redis",
    redis.url.replace("redis:", "rediss:"),
    "--follow",
  ];
  const untrusted = await project.cli(["enqueue", ...args]);
  expect([untrusted.code, untrusted.stderr]).toEqual([2, expect.stringContaining("certificate")]);
  await project.enqueue(args, { NODE_EXTRA_CA_CERTS: cert });
});
