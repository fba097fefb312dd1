// `view`, with its pages open while runs wait, go on, stop and end.
import { expect, test } from "vitest";
import { repeats } from "../../../packages/reports/test/sample-run.ts";
import {
  createQueueProject,
  eventually,
  startGatedModel,
  startSharedRedis,
  startWorker,
} from "../../support/queue.ts";
import { open, serve, storeRun, until } from "./pages.ts";

const PRICED = ["--model", "small", "--price", "small=1000/1000"];
const ONE_BY_ONE = ["--repeat", "2", "--concurrency", "1"];
const SLOW = { timeout: 400_000 };

test(
  "a running run shows its totals so far, and says when its daemon stops, when it is resumed and when view stops",
  SLOW,
  async () => {
    const project = createQueueProject();
    // The second turn has begun, and has had no reply.
    const model = await startGatedModel(2);
    const run = await project.enqueue([...model.flags, ...PRICED, ...ONE_BY_ONE]);
    const { server, url, page, text, look } = await serve(project, run);
    const says = (pattern: RegExp, read = text) =>
      until(async () => (await read(".standing")).join()).toMatch(pattern);
    await eventually(() => model.gate.held).toBe(1);
    await says(/is under way: 1 running, 1 waiting/);
    const second = await open(`${url}&session=002-notes-reference`);
    await until(() => second.text("h1")).toEqual(["notes waiting"]);
    expect(await second.text(".headline p")).toEqual([expect.stringMatching(/^It waits/)]);
    await until(async () => (await text(".figures")).join()).toMatch(
      /Tokens so far[1-9].*Cost so far\$0\.\d+$/,
    );
    expect((await text("main")).join()).not.toMatch(/unknown|stated its usage/);
    await look("running");

    await project.ok(["daemon", "stop"]);
    await says(/was interrupted.*The daemon is not running/);
    expect(await text(".standing code")).toEqual([`dhelix-e2e resume ${run}`]);
    await until(() => second.text("h1")).toEqual(["notes interrupted"]);
    await look("interrupted");

    await project.ok(["cancel", run]);
    await until(() => text("h1")).toEqual(["0 of 2 sessions passed; 2 cancelled"]);
    await until(() => second.text("h1")).toEqual(["notes cancelled"]);
    expect(await text(".standing")).toEqual([]);
    const resumed = project.cli(["resume", run]);
    await says(/is under way/);
    model.gate.open();
    await resumed;
    await until(() => text("h1")).toEqual(["2 of 2 sessions passed"]);
    await until(() => second.text("h1")).toEqual(["notes passed"]);

    server.child.kill("SIGINT");
    for (const read of [text, second.text]) await says(/view is no longer running/, read);
    await page.evaluate(() => scrollTo(0, 600));
    expect((await page.locator(".standing").boundingBox()).y).toBeGreaterThan(0);
  },
);

test(
  "on a shared Redis, runs wait in the queue behind 50 newer ones, two workers take them, and their comparison waits for both",
  SLOW,
  async () => {
    const project = createQueueProject();
    const redis = await startSharedRedis(project);
    Object.assign(project.env, { DHELIX_E2E_REDIS_URL: redis.url });
    const model = await startGatedModel(1);
    const base = await project.enqueue([...model.flags, "--queue", "team", "--label", "before"]);
    const next = await project.enqueue([...model.flags, "--queue", "team", "--label", "after"]);
    for (let night = 0; night < 50; night += 1) storeRun(project, 36_500 + night, repeats(1, 1));
    const { url, page, text, look } = await serve(project);
    await until(() => text("#queue p:has(a)")).toEqual(
      ["before", "after"].map(
        (name) => `${name}1 session waiting in the queue teamno worker serves the queue "team"`,
      ),
    );
    const comparison = await open(`${url}#base=${base}&run=${next}`);
    await until(() => comparison.text("h1")).toEqual(["Waiting for the runs to end"]);
    expect((await comparison.text(".standing")).join()).toContain("no worker serves the queue");
    await comparison.look("comparison-to-come");

    await Promise.all(
      ["one", "two"].map((name) =>
        startWorker(project, name, ["--queue", "team", "--concurrency", "1"]),
      ),
    );
    await until(async () => (await text("#queue")).join()).toMatch(/(is running 1 session.*){2}/);
    await until(
      async () => new Set((await text("#running-now .end")).map((one) => one.split(" · ")[1])).size,
    ).toBe(2);
    await look("queue");
    await page.locator("#running-now a").first().click();
    await until(() => text("h1")).toEqual(["notes running"]);
    expect(await comparison.text("h1")).toEqual(["Waiting for the runs to end"]);

    model.gate.open();
    await until(() => text("h1")).toEqual(["notes passed"]);
    await until(() => comparison.text("h1")).toEqual(["Too few repeats"]);
    expect(await comparison.text(".standing")).toEqual([]);
  },
);
