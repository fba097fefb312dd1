import { mkdirSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  check,
  repeats,
  sampleRun,
  sampleSession,
} from "../../../packages/reports/test/sample-run.ts";
import { createProject, SCRIPTED, scriptedSuite } from "../../support/project.ts";
import { createQueueProject } from "../../support/queue.ts";
import { ONCE_SUITE, tinyAgent } from "../../support/tiny-agent.ts";
import { serve, until } from "./pages.ts";

/** Stores a run of the night that is `night` days into the year. */
function storeRun(project, night, samples) {
  const createdAt = new Date(Date.UTC(2023, 0, 1 + night, 22)).toISOString();
  const id = `${createdAt.slice(0, 10).replaceAll("-", "")}-220000-000aaaa`;
  const dir = join(project.state, "runs", id);
  for (const { plan, events } of samples.map(sampleSession)) {
    mkdirSync(join(dir, "sessions", plan.id), { recursive: true });
    writeFileSync(
      join(dir, "sessions", plan.id, "events.jsonl"),
      events.map((event) => `${JSON.stringify(event)}\n`).join(""),
    );
  }
  writeFileSync(
    join(dir, "run.json"),
    JSON.stringify({ ...sampleRun(samples, id).manifest, createdAt }),
  );
  return id;
}

const PRICED = { model: "large", price: { input: 0.4, output: 1.6 } };
const ok = [check("passed")];
const LONG = { text: "A line of the reply.\n".repeat(12) };
const JUDGEMENT = {
  type: "judgement",
  model: "judge",
  replies: "live",
  score: 4,
  ratings: [{ criterion: "clarity", rating: 4, reason: "Plain.", cites: [] }],
};
const EVERY_ENDING = [
  {
    ...LONG,
    verdict: "failed",
    turns: [ok, [check("failed")], [check("failed", { name: "second-check" })], ok, ok, ok, ok],
  },
  { verdict: "failed", turns: [[check("failed")]] },
  { verdict: "errored", turns: [[]], end: { cause: "upstream" } },
  { verdict: "cancelled", turns: [[]] },
  { verdict: "unverified", turns: [[check("unverified")]] },
  { start: { resumed: true } },
  { events: [JUDGEMENT] },
];

test("runs, a comparison, a session and the trends lead to each other, and keep their place in the address", async () => {
  const project = createProject();
  const nights = [10, 9, 10, 10].map((passed, night) =>
    storeRun(
      project,
      night,
      repeats(passed, 10, { ...PRICED, agentVersion: night < 2 ? "1.0" : "1.1" }),
    ),
  );
  const last = storeRun(project, 4, [
    ...EVERY_ENDING,
    ...repeats(4, 30, { ...PRICED, agentVersion: "1.2" }),
  ]);
  const { page, text, look, url } = await serve(project);
  const rows = () => text(".sessions a");
  await until(() => text("h1")).toEqual(["5 runs"]);
  await look("runs");

  for (const id of [last, nights[3]]) await page.getByLabel(`Compare ${id}`).check();
  await page.getByText("Compare these two").click();
  await until(() => text("h1")).toEqual(["Regressed"]);
  expect((await text(".headline p")).join()).toContain("greeting (reference, large, live)");
  await look("comparison");
  await page.locator("#suites a").click();
  await until(() => text(".narrowing")).toEqual([expect.stringContaining("large, live")]);
  await until(() => text("output")).toEqual(["26 of 37"]);
  await page.goBack();
  await until(() => text("output")).toEqual(["37"]);
  await page.locator("#checks-that-changed a").click();
  await until(() => text("output")).toEqual(["26 of 37"]);

  await page.goto(`${url}#run=${last}&session=none`);
  await until(() => text(".notes p")).toContain(`Run ${last} has no session none.`);
  expect((await text("#cost-by-model")).join()).toMatch(
    /small.*unknown.*large.*\$0\.017.*--price small=/,
  );
  await look("run");

  await page.getByText("more sessions").click();
  await page.locator(".sessions a").last().click();
  await until(() => text("h1")).toEqual(["greeting failed"]);
  await page.goBack();
  await until(() => text(":focus")).toEqual(["037-greeting-reference"]);

  await page.locator("#where-sessions-first-fail a", { hasText: "turn 1" }).click();
  await until(rows).toEqual(["001-greeting-reference"]);
  await page.getByText("Show all").click();
  for (const words of ["second-check", "turn 2"]) {
    await page.locator("#search").fill(words);
    await until(rows).toEqual(["001-greeting-reference"]);
  }
  await page.keyboard.press("Escape");
  for (const key of ["j", "Enter"]) await page.keyboard.press(key);
  await until(() => text("h1")).toEqual(["greeting failed"]);
  await look("session");

  const place = async () => [
    ...(await text("[aria-current]")),
    await page.evaluate(() => Math.round(document.activeElement.getBoundingClientRect().top)),
  ];
  for (const key of ["j", "j", "j", "k"]) await page.keyboard.press(key);
  await until(place).toEqual(["1 step 1", 72]);
  await page.locator(".timeline nav a").nth(2).click();
  await page.reload();
  await until(place).toEqual(["2 step 2", 72]);
  await page.goBack();
  await until(place).toEqual(["1 step 1", 72]);
  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto(page.url().replace("turn=1", "turn=6"));
  await until(place).toEqual(["6 step 6", 112]);
  const { x, width } = await page.locator("[aria-current]").boundingBox();
  expect(x + width).toBeLessThanOrEqual(390);
  await page.keyboard.press("Escape");
  await until(rows).toEqual(["001-greeting-reference"]);
  expect(await page.locator("#search").inputValue()).toBe("turn 2");

  await page.getByRole("link", { name: "Trends" }).click();
  await until(() => text("figcaption")).toEqual(["Pass rate", "Total cost", "Findings"]);
  await look("trends");
  await page.getByLabel("Group by").selectOption("version");
  await until(() => text("#figures [data-label=Passed]")).toEqual([
    "4/30",
    "20/20",
    "2/4",
    "19/20",
  ]);
}, 400_000);

test("a running session is shown live, and then with what it sent to the model", async () => {
  const waiting = { run: "until [ -e go ]; do sleep 0.2; done" };
  const project = createProject(
    scriptedSuite([
      { steps: [waiting, { say: "Went on." }], checks: [{ type: "file_exists", path: "go" }] },
    ]),
  );
  const { page, text, look } = await serve(project);
  await until(() => text("h1")).toEqual(["0 runs"]);
  const run = project.start(["run", ...SCRIPTED, "--repeat", "2", "--concurrency", "1"]);
  await until(async () => (await text("#running-now, #queue")).join()).toMatch(
    /turn 0, 0 to go: exchanges 1.*1 session waiting/,
  );
  await look("live");
  await page.locator("#running-now a").click();
  await until(() => text("h1")).toEqual(["sample unfinished"]);
  const { sessions } = JSON.parse(
    (await project.cli(["report", "last", "--format", "json"])).stdout,
  );
  writeFileSync(join(sessions[0].dir, "workspace", "go"), "");
  await until(() => text("h1")).toEqual(["sample passed"]);
  run.child.kill("SIGINT");
  await run.done;
  await page.getByText("Exchange 1").click();
  await until(async () => (await text("#exchange-0-1")).join()).toMatch(
    /2 new items.*System prompt.*tools.*Settings.*history\[2\]result/s,
  );
}, 400_000);

test("a queued run is shown at work with its worker, however many newer runs there are", async () => {
  const project = createQueueProject(
    scriptedSuite([{ steps: [{ run: "sleep 600" }, { say: "Up." }] }]),
  );
  await project.cli(["enqueue", ...SCRIPTED, "--repeat", "3", "--concurrency", "1"]);
  for (let night = 0; night < 50; night += 1) storeRun(project, 36_500 + night, repeats(1, 1));
  const { text, look } = await serve(project);
  await until(async () => (await text("#running-now, #queue")).join()).toMatch(
    /001-sample-reference.*2 sessions waiting in the queue default.*is running 1 session/,
  );
  await look("queue");
}, 400_000);

test("the trends follow a run that was resumed while nobody looked", async () => {
  const checks = [{ type: "command", run: "true" }];
  const project = createProject(scriptedSuite([{ steps: [{ say: "Hello." }], checks }]));
  await project.run(SCRIPTED);
  const { page, text } = await serve(project, "last");
  const passed = () => text("#figures [data-label=Passed]");
  await page.getByRole("link", { name: "Trends" }).click();
  await until(passed).toEqual(["1/1"]);
  await project.cli(["resume", "last", "--repeat", "2"]);
  await page.reload();
  await until(passed).toEqual(["2/2"]);
}, 400_000);

test("a divergence names its sides, and leads to the exchange", async () => {
  const project = createProject({ ...tinyAgent("agent"), "once.yaml": ONCE_SUITE });
  const selection = ["--suite", "once.yaml", "--agent", "agent/agent.yaml"];
  await project.run([...selection, "--mode", "scripted", "--record"]);
  project.write(tinyAgent("agent", { system: "Be short." }));
  project.write({
    "once.yaml": { ...ONCE_SUITE, files: { "log/a": "" } },
    "agent/main.mjs": project.read("agent/main.mjs").replace("run() ||", '"Error: EISDIR" ||'),
  });
  await project.run([...selection, "--mode", "replay"]);
  const { page, text, look } = await serve(project, "last");
  await page.locator(".failure a").click();
  for (const place of [".cause", "#turn-0"])
    await until(() => text(`${place} .two-sides div`)).toEqual(["recordedok", "nowError: EISDIR"]);
  expect((await text("main")).join()).not.toContain("cassette accept");
  await page.getByText("See what was sent").click();
  await until(async () => (await text("#exchange-0-1")).join()).toMatch(
    /Be short\..*history\[2\]failed resultError: EISDIR/s,
  );
  await look("divergence");
}, 400_000);

test("it only reads, answers no other site, and lists 1,000 runs without reading them all", async () => {
  const project = createProject();
  const ids = Array.from({ length: 1000 }, (_, night) => storeRun(project, night, repeats(1, 2)));
  for (const at of [0, 998]) writeFileSync(join(project.state, "runs", ids[at], "run.json"), "{");
  const { server, url, page, text } = await serve(project);
  await until(() => page.locator(".runs tbody tr").count()).toBe(49);
  expect(await text(".notes p")).toEqual([
    expect.stringContaining(`${ids[998]}/run.json is damaged`),
  ]);

  const statusOf = (path, options) =>
    new Promise((resolve) =>
      get(url + path, options, (response) => resolve(response.resume().statusCode)),
    );
  expect(await statusOf("api/runs", {})).toBe(200);
  expect(await statusOf("api/runs", { headers: { host: "localhost.example" } })).toBe(403);
  expect(await statusOf("api/runs", { headers: { origin: "http://127.0.0.1:1" } })).toBe(403);
  expect(await statusOf("api/runs", { method: "POST" })).toBe(405);
  expect(await statusOf("api/session?run=last&session=../../run.json", {})).toBe(400);
  expect(await project.cli(["view", "--port", new URL(url).port])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is in use"),
  });

  await page.getByRole("link", { name: "Trends" }).click();
  await until(() => text(".headline p")).toEqual(["Over the newest 1,000 runs."]);
  server.child.kill("SIGINT");
  expect((await server.done).code).toBe(0);
}, 400_000);
