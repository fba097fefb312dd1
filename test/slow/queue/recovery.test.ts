import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { identify, isAlive } from "../../../packages/base/src/process-lock.ts";
import { callTool } from "../../support/model.ts";
import { eventsOf } from "../../support/project.ts";
import {
  createQueueProject,
  eventually,
  KEY,
  NOTES_SUITE,
  startGatedModel,
  startNotesModel,
  startWorker,
} from "../../support/queue.ts";

type QueueProject = ReturnType<typeof createQueueProject>;

/** Runs in one process until the model has a request at its gate, then dies. */
async function crashAtGate(
  project: QueueProject,
  model: { flags: string[]; gate: { held: number } },
  more: string[] = [],
) {
  const running = project.start(["run", ...model.flags, ...more]);
  await eventually(() => model.gate.held).toBe(1);
  running.child.kill("SIGKILL");
  await running.done;
}

async function resumedEvents(project: QueueProject) {
  const { stdout } = await project.cli(["resume", "last", "--json"]);
  return eventsOf(JSON.parse(stdout).sessions[0]);
}

test("a restarted daemon picks a session up within 20 s, with its own key when that is the same", async () => {
  const project = createQueueProject();
  const model = await startGatedModel(3);
  const run = await project.enqueue([...model.flags, "--api-key-env", "OPENAI_API_KEY"], {
    OPENAI_API_KEY: KEY,
  });
  const tail = project.start(["tail", run]);
  await eventually(() => model.gate.held).toBe(1);
  await eventually(() => tail.output.stderr).toContain("turn 0");
  process.kill(await project.daemonPid(), "SIGKILL");
  const killedAt = Date.now();
  model.gate.open();
  await project.ok(["daemon", "start"], { OPENAI_API_KEY: KEY });

  expect((await tail.done).code).toBe(0);
  const [start] = eventsOf((await project.report(run)).sessions[0]);
  console.log(`picked up after ${Date.parse(start.ts) - killedAt} ms`);
  expect(Date.parse(start.ts) - killedAt).toBeLessThan(20_000);
  expect(model.steps()).toEqual([0, 1, 2, 3, 3]);
});

test("daemon stop hands a session back without a verdict, and a killed private Redis is restarted", async () => {
  const project = createQueueProject();
  const model = await startGatedModel(2);
  const run = await project.enqueue(model.flags);
  await eventually(() => model.gate.held).toBe(1);
  await project.ok(["daemon", "stop"]);
  expect(await project.json(["status", run, "--json"])).toMatchObject({
    state: "interrupted",
    verdict: "unfinished",
  });

  await project.ok(["daemon", "start"]);
  await eventually(() => model.gate.held).toBe(2);
  process.kill(project.privateRedisPid(), "SIGKILL");
  model.gate.open();
  await project.ok(["tail", run]);
  expect(model.steps()).toEqual([0, 1, 2, 2, 3]);
});

test("a run that is cancelled while no daemon runs stays cancelled until it is resumed", async () => {
  const project = createQueueProject();
  const model = await startGatedModel(1);
  const run = await project.enqueue([...model.flags, "--repeat", "2", "--concurrency", "1"]);
  await eventually(() => model.gate.held).toBe(1);
  await project.ok(["daemon", "stop"]);
  await project.ok(["cancel", run]);
  model.gate.open();
  await project.ok(["daemon", "start"]);
  await eventually(() =>
    readFileSync(join(project.state, "daemon/private/daemon.log"), "utf8"),
  ).toContain("run finished");
  expect([(await project.report(run)).verdict, model.steps()]).toEqual(["cancelled", [0, 1]]);
  await project.ok(["resume", run, "--follow"]);
  expect(model.steps()).toEqual([0, 1, 1, 2, 3, 0, 1, 2, 3]);
});

test("a session that keeps killing its worker ends as errored, and the run goes on", {
  timeout: 180_000,
}, async () => {
  const project = createQueueProject();
  let worker = await startWorker(project, "state", []);
  const model = await startNotesModel((_, { body }) => {
    if (body.model !== "poison") return undefined;
    worker.child.kill("SIGKILL");
    return new Promise(() => {});
  });
  const run = await project.enqueue([
    ...model.flags,
    "--model",
    "poison,sound",
    "--concurrency",
    "1",
  ]);
  for (let death = 0; death < 3; death++) {
    await worker.done;
    worker = await startWorker(project, "state", []);
  }
  expect((await project.cli(["tail", run])).code).toBe(1);
  expect((await project.report(run)).sessions).toMatchObject([
    { verdict: "errored", cause: "harness", message: expect.stringContaining("3 times in a row") },
    { verdict: "passed" },
  ]);
});

test("a frozen private Redis is reported, and daemon stop clears it", async () => {
  const project = createQueueProject();
  const model = await startNotesModel();
  await project.ok(["daemon", "start"]);
  process.kill(project.privateRedisPid(), "SIGSTOP");
  const refused = await project.cli(["enqueue", ...model.flags]);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("does not answer")]);
  expect(existsSync(join(project.state, "runs"))).toBe(false);
  await project.ok(["daemon", "stop"]);
  await project.enqueue([...model.flags, "--follow"]);
});

test("Ctrl-C after two of five sessions keeps two results and exits 130; resume finishes the rest", async () => {
  const project = createQueueProject();
  let isHolding = true;
  const model = await startNotesModel(({ chat }) =>
    isHolding && chat === "chat-3" ? new Promise(() => {}) : undefined,
  );
  const running = project.start(["run", ...model.flags, "--repeat", "5", "--concurrency", "1"]);
  await eventually(() => model.requests.length).toBe(9);
  expect((await project.cli(["resume", "last"])).stderr).toContain("is still being run");
  running.child.kill("SIGINT");
  expect((await running.done).code).toBe(130);
  expect((await project.json(["status", "last", "--json"])).counts).toEqual({
    passed: 2,
    cancelled: 3,
  });
  isHolding = false;
  await project.ok(["resume", "last"]);
  expect(model.requests).toHaveLength(21);
});

test("cancel stops a run that another process is running by itself", async () => {
  const project = createQueueProject();
  const model = await startGatedModel(1);
  const running = project.start(["run", ...model.flags]);
  await eventually(() => model.gate.held).toBe(1);
  await project.ok(["cancel", "last"]);
  expect([(await running.done).code, (await project.report("last")).verdict]).toEqual([
    1,
    "cancelled",
  ]);
});

test("a finished turn keeps its verdicts: a check that flakes gets no second chance", async () => {
  const project = createQueueProject();
  const flag = join(project.root, "flag");
  const [first, second] = NOTES_SUITE.turns;
  project.write({
    "suite.yaml": {
      id: "notes",
      turns: [{ ...first, checks: [{ type: "command", run: `test -e ${flag}` }] }, second],
    },
  });
  const model = await startGatedModel(3);
  await crashAtGate(project, model, ["--sandbox", "off"]);
  writeFileSync(flag, "");
  model.gate.open();
  const events = await resumedEvents(project);
  expect(events.flatMap(({ result }) => result?.verdict ?? [])).toEqual(["failed", "passed"]);
  expect(events.at(-1).verdict).toBe("failed");
});

/** A model whose first reply runs `command`, and that holds back one request after its result. */
async function startCommandModel(command: string, afterResumeMs = 0) {
  const gate = { held: 0 };
  const model = await startNotesModel(async ({ step }) => {
    if (step === 0) {
      return callTool("bash_exec", { command: `echo chat-1 > note-0.txt; ${command}` });
    }
    if (step === 2 && gate.held++ === 0) await new Promise(() => {});
    if (step === 2) await delay(afterResumeMs);
    return undefined;
  });
  return { ...model, gate };
}

test("a session that leaves its journal goes live from there, and is labelled", async () => {
  const project = createQueueProject();
  const flag = join(project.root, "flag");
  const model = await startCommandModel(`test -e ${flag}`);
  await crashAtGate(project, model, ["--sandbox", "off"]);
  writeFileSync(flag, "");
  const events = await resumedEvents(project);
  expect(events.flatMap(({ origin }) => origin ?? [])).toEqual(["journal", "live", "live", "live"]);
  expect(events.at(-1)).toMatchObject({ verdict: "passed", journalDiverged: true });
});

test("without a sandbox, what a crashed attempt left running is killed before the next begins", async () => {
  const project = createQueueProject();
  const pids = join(project.root, "pids");
  const model = await startCommandModel(
    `setsid sleep 60 > /dev/null 2>&1 & echo $! >> ${pids}; sleep 0.5`,
  );
  await crashAtGate(project, model, ["--sandbox", "off"]);
  const leftover = identify(Number(readFileSync(pids, "utf8")));
  expect(isAlive(leftover)).toBe(true);
  expect((await resumedEvents(project)).at(-1).verdict).toBe("passed");
  expect(isAlive(leftover)).toBe(false);
});

test.each([
  ["11s", "failed"],
  ["19s", "passed"],
])(
  "a crash neither costs time nor gives any back: 12 s of work under a limit of %s is %s",
  async (limit, verdict) => {
    const project = createQueueProject();
    const model = await startCommandModel("sleep 6", 6000);
    await crashAtGate(project, model, ["--session-timeout", limit]);
    expect((await resumedEvents(project)).at(-1).verdict).toBe(verdict);
  },
);

test("a session that had failed before the crash is not tried again", async () => {
  const project = createQueueProject();
  const grading = join(project.root, "grading");
  const checks = [{ type: "command", run: `test -e ${grading} || { touch ${grading}; sleep 3; }` }];
  project.write({ "suite.yaml": { id: "notes", turns: [{ ...NOTES_SUITE.turns[0], checks }] } });
  // It hangs only in the first attempt.
  const model = await startCommandModel(`test -e ${grading} || sleep 60`);
  const running = project.start([
    "run",
    ...model.flags,
    "--sandbox",
    "off",
    "--turn-timeout",
    "5s",
  ]);
  await eventually(() => existsSync(grading)).toBe(true);
  running.child.kill("SIGKILL");
  await running.done;
  expect((await resumedEvents(project)).at(-1)).toMatchObject({
    verdict: "failed",
    message: expect.stringContaining("5s"),
  });
  expect(model.steps()).toEqual([0]);
});
