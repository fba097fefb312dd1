// A service that goes down, throttles or falls silent under a run.

import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { callTool } from "../../support/model.ts";
import {
  createQueueProject,
  eventually,
  startGatedModel,
  startNotesModel,
} from "../../support/queue.ts";

const verdictsIn = ({ sessions }) => sessions.map(({ verdict }) => verdict);

/** After `healthy` replies it fails as `strike` says, until `outage.isOver`. */
async function startFailingModel(healthy: number, strike) {
  const outage = { isOver: false, struck: 0, answered: [] as string[] };
  const model = await startNotesModel(({ chat, step }, _request, response) => {
    if (outage.isOver || outage.answered.length < healthy)
      return void outage.answered.push(`${chat} ${step}`);
    return strike(response, outage.struck++);
  });
  return { ...model, outage };
}

function overloaded(response, count: number) {
  response
    .writeHead(count % 2 ? 503 : 529, { "retry-after-ms": "20" })
    .end('{"error":{"message":"Overloaded."}}');
  return {};
}
const silent = () => new Promise(() => {});

test.each([
  ["is down", overloaded, 30, "30s"],
  ["is silent", silent, 4, "8s"],
])(
  "a queue waits for a service that %s, and every session gets a fair result",
  { timeout: 240_000 },
  async (_name, strike, sessions, limit) => {
    const project = createQueueProject();
    const model = await startFailingModel(6, strike);
    const run = await project.enqueue([
      ...model.flags,
      "--repeat",
      `${sessions}`,
      "--turn-timeout",
      limit,
    ]);
    const tail = project.start(["tail", run]);
    await eventually(() => project.ok(["status", run])).toContain(
      "the service of gpt-4.1-mini, for up to 30m",
    );
    await eventually(() => tail.output.stderr).toContain("the service of gpt-4.1-mini");
    await delay(4000);
    model.outage.isOver = true;

    expect((await tail.done).code).toBe(0);
    expect(verdictsIn(await project.report(run))).toEqual(Array(sessions).fill("passed"));
    expect(model.outage.answered).toHaveLength(sessions * 4);
  },
);

test("patience ends, and resume --errored goes on from the journals", async () => {
  const project = createQueueProject();
  const model = await startFailingModel(2, overloaded);
  const run = await project.enqueue([...model.flags, "--repeat", "3", "--patience", "3s"]);
  expect((await project.cli(["tail", run])).code).toBe(1);
  expect((await project.report(run)).sessions).toMatchObject(
    Array(3).fill({ verdict: "errored", cause: "upstream" }),
  );

  model.outage.isOver = true;
  await project.ok(["resume", run, "--errored", "--repeat", "4", "--follow"]);
  expect(verdictsIn(await project.report(run))).toEqual(Array(4).fill("passed"));
  expect(model.outage.answered).toHaveLength(4 * 4);
});

test("a service that has never answered is not waited for", async () => {
  const project = createQueueProject();
  const model = await startFailingModel(0, overloaded);
  expect((await project.cli(["enqueue", ...model.flags, "--follow"])).code).toBe(1);
});

test("a queued run that stopped on its budget goes on under a higher one", async () => {
  const project = createQueueProject();
  const model = await startNotesModel();
  await project.cli(["enqueue", ...model.flags, "--run-tokens", "200", "--follow"]);
  expect(verdictsIn(await project.report("last"))).toEqual(["cancelled"]);
  await project.ok(["resume", "last", "--run-tokens", "1000", "--follow"]);
  expect(model.steps()).toEqual([0, 1, 2, 3]);
});

test("time spent on Retry-After is not the agent's", async () => {
  let throttles = 2;
  const model = await startNotesModel(async ({ step }, _request, response) => {
    if (step === 1) await delay(7000);
    if (step > 0 || throttles-- <= 0) return undefined;
    response
      .writeHead(429, { "retry-after": "7" })
      .end('{"error":{"message":"Quota: see billing."}}');
    return {};
  });
  const { session } = await createQueueProject().run([...model.flags, "--turn-timeout", "20s"]);
  expect(session.verdict).toBe("passed");
});

test("nor is the time for which the machine was paused", async () => {
  const model = await startGatedModel(1);
  const running = createQueueProject().start(["run", ...model.flags, "--turn-timeout", "8s"]);
  await eventually(() => model.gate.held).toBe(1);
  running.child.kill("SIGSTOP");
  await delay(9000);
  running.child.kill("SIGCONT");
  model.gate.open();
  expect((await running.done).code).toBe(0);
});

test.each([
  ["a slow reply after the agent used up its time", "sleep 8", 0, 6000, "failed"],
  ["silence after the agent used most of its time", "sleep 8", 0, 60_000, "errored"],
  ["silence after a slow reply", "true", 5000, 60_000, "errored"],
])(
  "a turn that runs out on %s is told apart",
  async (_name, command, firstMs, secondMs, verdict) => {
    const model = await startNotesModel(async ({ step }) => {
      await delay(step === 0 ? firstMs : secondMs, undefined, { ref: false });
      return step === 0 ? callTool("bash_exec", { command }) : undefined;
    });
    const { session } = await createQueueProject().run([...model.flags, "--turn-timeout", "12s"]);
    expect(session.verdict, session.message).toBe(verdict);
  },
);
