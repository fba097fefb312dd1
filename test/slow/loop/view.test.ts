import { readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { check, repeats } from "../../../packages/reports/test/sample-run.ts";
import { createProject, SCRIPTED, scriptedSuite } from "../../support/project.ts";
import { createQueueProject } from "../../support/queue.ts";
import { serve, storeRun, until } from "./pages.ts";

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
    /turn 0, 0 to go: .*exchanges 1.*1 session waiting/,
  );
  await look("live");
  await page.locator("#running-now a").click();
  await until(() => text("h1")).toEqual(["sample running"]);
  const { sessions } = JSON.parse(
    (await project.cli(["report", "last", "--format", "json"])).stdout,
  );
  writeFileSync(join(sessions[0].dir, "workspace", "go"), "");
  await until(() => text("h1")).toEqual(["sample passed"]);
  run.child.kill("SIGINT");
  await run.done;
  await page.getByText("Exchange 1").click();
  await until(async () => (await text("#exchange-0-1")).join()).toMatch(
    /2 items came.*settings.*tools as before.*system.*messages\[3\]result/s,
  );
}, 400_000);

test("a queued run is shown at work with its worker, however many newer runs there are", async () => {
  const project = createQueueProject(
    scriptedSuite([{ steps: [{ run: "sleep 600" }, { say: "Up." }] }]),
  );
  const idle = await project.enqueue([...SCRIPTED, "--queue", "unserved"]);
  await project.cli(["enqueue", ...SCRIPTED, "--repeat", "3", "--concurrency", "1"]);
  for (let night = 0; night < 50; night += 1) storeRun(project, 36_500 + night, repeats(1, 1));
  const { text } = await serve(project);
  await until(async () => (await text("#running-now, #queue")).join()).toMatch(
    /001-sample-reference.*2 sessions waiting in the queue default.*is running 1 session/,
  );
  expect((await text("#queue p"))[0]).toContain(`${idle}1 session waiting in the queue unserved`);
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

test("one of six runs of a minute is found by its name, and two old ones are compared from where they stand", async () => {
  const project = createProject();
  const old = ["a", "b", "c", "d", "e", "f"].map((name, second) =>
    storeRun(project, 0, repeats(second < 3 ? 10 : 1, 10), { label: `try-${name}`, second }),
  );
  for (let night = 1; night < 41; night += 1) storeRun(project, night, repeats(1, 1));
  const { page, text, look } = await serve(project);
  await page.getByLabel("Filter runs").fill("try-e");
  await until(() => text(".run-name")).toEqual(["try-e2023-01-01 22:00:04 UTC"]);
  await page.getByLabel(`Compare ${old[4]}`).check();
  await page.getByLabel("Filter runs").fill("");
  await page.getByLabel(`Compare ${old[0]}`).check();
  await page.evaluate(() => scrollBy(0, -400));
  const action = page.getByText("Compare these two");
  expect((await action.boundingBox()).y).toBeLessThan(800);
  const place = () =>
    page.evaluate(() => [Math.round(scrollY), document.querySelectorAll(":checked").length]);
  const left = await place();
  expect(left[0]).toBeGreaterThan(1000);
  await action.click();
  await until(() => text("h1")).toEqual(["Regressed"]);
  await page.goBack();
  await until(place).toEqual([left[0], 2]);
  await page.reload();
  await until(place).toEqual([left[0], 2]);
  await look("ticked");
}, 400_000);

test("seven series have seven steady colours, and an unknown cost is a gap with a note", async () => {
  const project = createProject();
  for (let night = 0; night < 5; night += 1) {
    const ofModel = (at) => {
      const price = at === 6 && night === 2 ? undefined : { input: at + 1, output: 1 };
      return repeats(1 + ((night + at) % 3), 4, {
        model: `model-${at}`,
        suite: `suite-${at % 2}`,
        price,
      });
    };
    storeRun(project, night, [0, 1, 2, 3, 4, 5, 6].flatMap(ofModel));
  }
  const { page, text, look } = await serve(project);
  await page.getByRole("link", { name: "Trends" }).click();
  const colours = () =>
    page.locator(".legend svg").evaluateAll((all) => all.map((one) => getComputedStyle(one).color));
  await until(async () => new Set(await colours()).size).toBe(7);
  const all = await colours();
  const costLines = page.locator("figure", { hasText: "Total cost" }).locator("polyline");
  const corners = await costLines.evaluateAll((lines) => lines.map(({ points }) => points.length));
  expect(corners).toEqual([5, 5, 5, 5, 5, 5, 2, 2]);
  expect(await text(".trends .footnote")).toEqual([expect.stringMatching(/gap.*price.*model-6/)]);
  await look("seven-series");
  await page.getByLabel("Suite").selectOption("suite-1");
  await until(colours).toEqual([all[1], all[3], all[5]]);
}, 400_000);

test("a damaged log shows in the list, advice shows its code as code, and hidden tests have a legend", async () => {
  const project = createProject();
  const damaged = storeRun(project, 0, repeats(1, 1));
  const log = join(project.state, "runs", damaged, "sessions/001-greeting-reference/events.jsonl");
  writeFileSync(log, readFileSync(log, "utf8").replace('{"v":1,"seq":2,', "\0\0\0"));
  const held = (count) => [check("passed", { type: "hidden_tests", data: { held: count, of: 4 } })];
  const id = storeRun(project, 1, [{ turns: [held(2), held(3), held(4)] }]);
  const { page, text, look } = await serve(project);
  await until(async () => (await text(".runs tbody tr"))[1]).toMatch(
    /damaged.*events\.jsonl is damaged/,
  );
  expect(await page.locator(".runs .mark.good").count()).toBe(1);
  await look("damaged");
  await page.getByText(id).click();
  await until(() => text("#cost-by-model .footnote code")).toEqual(["--price small=INPUT/OUTPUT"]);
  expect((await text("main")).join()).not.toContain("`");
  expect(await text(".hidden-tests .legend")).toEqual(["reference, small, live"]);
  await look("hidden-tests");
}, 400_000);

test("the list says why a run with a failed session has passed", async () => {
  const project = createProject();
  storeRun(project, 0, [
    { verdict: "failed", plan: { mayFail: true }, end: { knownFailure: "A bug." } },
  ]);
  const { page, text } = await serve(project);
  await until(async () => (await text(".runs tbody tr")).join()).toContain("1 failed as known");
  expect(await page.locator(".runs .mark.good").count()).toBe(1);
});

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
