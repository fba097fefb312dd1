import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { identify, isAlive } from "../../packages/base/src/process-lock.ts";
import { createProject, eventsOf, SAMPLE } from "../support/project.ts";
import {
  createQueueProject,
  eventually,
  filesHolding,
  freePort,
  KEY,
  NOTES_SUITE,
  startGatedModel,
  startNotesModel,
} from "../support/queue.ts";

test("two enqueues start one daemon, each run uses its own shell's key, and results outlast the daemon", async () => {
  const project = createQueueProject();
  const model = await startNotesModel();
  // Too long for a socket's path.
  project.env.DHELIX_E2E_HOME = join(project.state, "deep-".repeat(20));
  const [first, second] = await Promise.all([
    project.enqueue(
      [
        ...model.flags,
        "--api-key-env",
        "OPENAI_API_KEY",
        "--model",
        "one",
        "--follow",
        "--out",
        "out",
      ],
      {
        OPENAI_API_KEY: `${KEY}-one`,
      },
    ),
    project.enqueue(
      [...model.flags, "--api-key-env", "OPENAI_API_KEY", "--model", "two", "--follow"],
      {
        OPENAI_API_KEY: `${KEY}-two`,
      },
    ),
  ]);
  expect(first).toMatch(/^\d{8}-\d{6}-\w+$/);
  expect(model.requests).toHaveLength(8);
  for (const { headers, body } of model.requests) {
    expect(headers.authorization).toBe(`Bearer ${KEY}-${body.model}`);
  }
  expect(JSON.parse(project.read("out/report.json"))).toMatchObject({
    runId: first,
    verdict: "passed",
  });

  const daemon = await project.json(["daemon", "status", "--json"]);
  const socket = daemon.redis.replace("unix://", "");
  const identity = identify(daemon.pid);
  expect(daemon).toMatchObject({ running: true, keysOf: [] });
  expect([socket, dirname(socket)].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0]);
  await project.ok(["daemon", "stop"]);
  expect([isAlive(identity), existsSync(dirname(socket))]).toEqual([false, false]);
  expect(filesHolding(project.root, KEY)).toEqual([]);

  expect((await project.json(["status", "--json"])).runs).toMatchObject([
    { verdict: "passed" },
    { verdict: "passed" },
  ]);
  expect((await project.cli(["tail", second])).stderr).toContain("PASSED");
});

test("after kill -9 a session waits for its key, then resumes and pays for no finished reply again", async () => {
  const project = createQueueProject();
  const model = await startGatedModel(3);
  await project.ok(["daemon", "start", "--lock-timeout", "3s"]);
  const run = await project.enqueue([...model.flags, "--api-key-env", "OPENAI_API_KEY"], {
    OPENAI_API_KEY: KEY,
  });
  await eventually(() => model.gate.held).toBe(1);
  process.kill(await project.daemonPid(), "SIGKILL");
  process.kill(project.privateRedisPid(), "SIGKILL");
  model.gate.open();

  const orphaned = await project.cli(["tail", run]);
  expect([orphaned.code, orphaned.stderr]).toEqual([
    1,
    expect.stringContaining("The daemon is not running"),
  ]);
  await project.ok(["daemon", "start", "--lock-timeout", "3s"], {
    OPENAI_API_KEY: "sk-some-other-key",
  });
  await eventually(() => project.ok(["status", run])).toContain("needs a key, OPENAI_API_KEY");
  await project.ok(["resume", run, "--follow"], { OPENAI_API_KEY: KEY });

  expect(model.steps()).toEqual([0, 1, 2, 3, 3]);
  expect(model.requests.at(-1)?.headers.authorization).toBe(`Bearer ${KEY}`);
  const [session] = (await project.report(run)).sessions;
  const events = eventsOf(session);
  expect(session).toMatchObject({ verdict: "passed", resumed: true, journalDiverged: false });
  expect(events.flatMap(({ origin }) => origin ?? [])).toEqual([
    "journal",
    "journal",
    "journal",
    "live",
  ]);
});

test("cancel keeps what has finished, and resume does the rest", async () => {
  const project = createQueueProject();
  const model = await startGatedModel(2);
  const run = await project.enqueue([...model.flags, "--repeat", "2", "--concurrency", "1"]);
  await eventually(() => model.gate.held).toBe(1);
  expect((await project.json(["status", run, "--json"])).counts).toEqual({
    running: 1,
    waiting: 1,
  });
  await project.ok(["cancel", run]);
  expect((await project.report(run)).sessions).toMatchObject([
    { verdict: "cancelled" },
    { verdict: "cancelled" },
  ]);

  model.gate.open();
  await project.ok(["resume", run, "--follow"]);
  expect(model.steps()).toEqual([0, 1, 2, 2, 3, 0, 1, 2, 3]);
});

test("a run whose process died is never green, and resume finishes it from its journal", async () => {
  const project = createProject({ "suite.yaml": NOTES_SUITE });
  const model = await startGatedModel(3);
  const running = project.start(["run", ...model.flags]);
  await eventually(() => model.gate.held).toBe(1);
  running.child.kill("SIGKILL");
  await running.done;
  model.gate.open();

  expect((await project.cli(["tail", "last"])).code).toBe(1);
  const resumed = await project.cli(["resume", "last", "--json"]);
  expect([resumed.code, JSON.parse(resumed.stdout).verdict]).toEqual([0, "passed"]);
  expect(model.steps()).toEqual([0, 1, 2, 3, 3]);
});

test("with no Redis to be had, enqueue says why and stores nothing", async () => {
  const project = createQueueProject();
  const args = ["enqueue", ...SAMPLE, "--base-url", "http://127.0.0.1:1/v1"];
  const down = await project.cli([
    ...args,
    "--redis",
    `redis://:hunter2hunter2@127.0.0.1:${await freePort()}`,
  ]);
  expect([down.code, down.stderr]).toEqual([2, expect.stringContaining("ECONNREFUSED")]);
  expect(down.stderr).not.toContain("hunter2");
  const absent = await project.cli(args, { env: { PATH: project.home } });
  expect([absent.code, absent.stderr]).toEqual([
    2,
    expect.stringMatching(/install redis-server.*needs no Redis/),
  ]);
  expect(existsSync(join(project.state, "runs"))).toBe(false);
});
