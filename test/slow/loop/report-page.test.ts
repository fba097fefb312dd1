import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { compareReports } from "../../../packages/reports/src/compare/comparison.ts";
import { renderComparisonHtml, renderHtml } from "../../../packages/reports/src/html/page.ts";
import {
  check,
  repeats,
  sampleReport,
  sampleRun,
} from "../../../packages/reports/test/sample-run.ts";
import { launchBrowser } from "../../support/browser.ts";
import { createProject, REPO, SCRIPTED, scriptedSuite } from "../../support/project.ts";

const HOSTILE = `</script><!--<script><img src=x onerror="window.ran=1"><b id=planted>"'&amp;`;

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

/** Opens a page offline. `problems` gathers errors, policy violations and requests for anything else. */
async function open(html: string) {
  const project = createProject({ "report.html": html });
  const page = await browser.newPage({ offline: true, colorScheme: "light" });
  onTestFinished(() => page.close());
  const url = pathToFileURL(join(project.dir, "report.html")).href;
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || problems.push(request.url()));
  await page.goto(url);
  const until = (read) => expect.poll(read, { timeout: 20_000 });
  return { page, problems, until, heading: () => page.locator("h1").textContent() };
}

async function expectOnlyText(page, problems) {
  expect(
    await page.evaluate(() => [window.ran, document.querySelectorAll("img, #planted").length]),
  ).toEqual([undefined, 0]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
  expect(problems).toEqual([]);
}

test("a real failure leads to its turn, tool result and diff, with hostile text shown as text", async () => {
  const name = '<img src=x onerror="window.ran=1">.txt';
  const project = createProject(
    scriptedSuite([
      {
        prompt: HOSTILE,
        steps: [{ write: { path: name, content: `keep\n${HOSTILE}\n` } }, { say: HOSTILE }],
      },
      {
        steps: [
          { read: name },
          { write: { path: name, content: `keep\n\x1b[31m\u202e${"x".repeat(900)}\n` } },
          { say: "Done." },
        ],
        checks: [{ type: "command", run: "echo '<b id=planted>'; false" }],
      },
    ]),
  );
  await project.run([...SCRIPTED, "--out", "out"]);
  const { page, problems, until, heading } = await open(project.read("out/report.html"));
  expect(await heading()).toBe("0 of 1 session passed; 1 failed");
  expect(await page.locator(".hero").textContent()).toContain("not a model's score");

  await page.locator(".failure a").click();
  await until(heading).toBe("sample failed");
  expect(await page.locator("#turn-0 .prompt").textContent()).toBe(HOSTILE);
  const turn = page.locator("#turn-1");
  expect(await turn.locator(".removed").allTextContents()).toEqual([HOSTILE]);
  expect(await turn.locator(".added").textContent()).toMatch(/^\\u001b\[31m\\u202ex+…$/);
  expect(await turn.locator(".checks pre").textContent()).toContain("<b id=planted>");
  await turn.getByText("file_read").click();
  await until(() => turn.locator("details", { hasText: "file_read" }).textContent()).toContain(
    HOSTILE,
  );
  await expectOnlyText(page, problems);
  await page.setViewportSize({ width: 380, height: 700 });
  await expectOnlyText(page, problems);
});

test("it shows coverage by file and drift, and says when file versions are on another machine", async () => {
  const files = [
    { path: "full.js", covered: 9, total: 9 },
    { path: HOSTILE, covered: 0, total: 4, unreported: true },
  ];
  const drift = {
    type: "drift",
    turn: 0,
    exchange: 0,
    field: "system prompt",
    summary: "reworded",
    diff: `- old\n+ ${HOSTILE}`,
  };
  const sample = {
    plan: { mode: "replay", suite: HOSTILE, agent: HOSTILE },
    events: [drift],
    checks: [check("passed", { type: "coverage", data: { files, min: 50 } })],
  };
  const { page, problems, until } = await open(renderHtml(sampleRun([sample])));
  await page.locator(".grid a").click();
  await until(() => page.locator(".coverage").allTextContents()).toEqual([
    `${HOSTILE}not in the report0/40%`,
    "full.js9/9100%",
  ]);
  expect(await page.locator("#replay-drift").textContent()).toMatch(
    /old.*planted.*does not show how a model would answer/,
  );
  expect(await page.locator("#turn-0").textContent()).toContain(
    "not on this machine. The session ran on worker-1",
  );
  await expectOnlyText(page, problems);
});

test("a failed advisory check does not mark its turn as failed", async () => {
  const turns = [[check("passed"), check("failed", { advisory: true })], [check("failed")]];
  const { page, until } = await open(renderHtml(sampleRun([{ verdict: "failed", turns }])));
  await page.locator(".grid a").click();
  const marks = page.locator(".turn > header .mark");
  await until(() => marks.evaluateAll((all) => all.map((mark) => mark.ariaLabel))).toEqual([
    "passed",
    "failed",
  ]);
});

test("it works from the keyboard: the failure filter, sessions, Back and the theme", async () => {
  const { page, until, heading } = await open(renderHtml(sampleRun(repeats(3, 5)), 1));
  const rows = () => page.locator(".sessions tbody tr").count();
  expect(await page.locator(".result").textContent()).toContain("60%3 of 523–88%");
  expect(await page.locator("figcaption").allTextContents()).toEqual(["Tokens", "Time"]);
  expect(await page.locator("main").textContent()).toContain("Cost is unknown");

  await page.keyboard.press("f");
  await until(rows).toBe(2);
  for (const key of ["j", "Enter"]) await page.keyboard.press(key);
  await until(heading).toBe("greeting failed");
  expect(await page.locator(".prompt").count()).toBe(1);
  await page.keyboard.press("n");
  // With room for one transcript, the next says how to get its own.
  await until(() => page.locator("main").textContent()).toContain(
    "--session 005-greeting-reference",
  );
  await page.keyboard.press("Escape");
  await until(rows).toBe(2);
  expect(await page.locator(":focus").textContent()).toBe("005-greeting-reference");

  const background = () =>
    page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  const light = await background();
  await page.keyboard.press("t");
  await until(background).not.toBe(light);
  await page.keyboard.press("/");
  await page.keyboard.type("005 fail");
  await until(rows).toBe(1);
});

test("a run of 1,000 sessions opens in under two seconds", async () => {
  const prose = readFileSync(join(REPO, "package-lock.json"), "utf8");
  const samples = Array.from({ length: 1000 }, (_, at) => ({
    verdict: at % 7 === 0 ? "failed" : "passed",
    plan: { suite: `suite-${at % 10}`, model: `model-${at % 3}`, kind: "scenario", repeat: at },
    turns: Array(5).fill([check(at % 7 === 0 ? "failed" : "passed")]),
    text: prose.slice(at * 20, at * 20 + 3000),
  }));
  const { page, until, heading } = await open(renderHtml(sampleRun(samples)));
  expect(await heading()).toBe("857 of 1,000 sessions passed; 143 failed");
  // The processor time of the page's process stands for the wait, since a busy machine does not stretch it.
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable");
  const { metrics } = await devtools.send("Performance.getMetrics");
  const seconds = metrics.find(({ name }) => name === "ProcessTime").value;
  expect(seconds).toBeGreaterThan(0);
  expect(seconds).toBeLessThan(2);
  await page.locator('.tile[title^="1000-"]').click();
  await until(heading).toBe("suite-9 passed");
});

test("a comparison shows both sides and the checks that changed", async () => {
  const plan = { suite: HOSTILE };
  const next = sampleReport(repeats(2, 10, plan), "b");
  const comparison = compareReports(sampleReport(repeats(10, 10, plan), "a"), next);
  const { page, problems, until, heading } = await open(renderComparisonHtml(comparison, next));
  expect(await heading()).toBe("Regressed");
  expect(await page.locator(".result strong").allTextContents()).toEqual(["100%", "20%"]);
  expect(await page.locator("#checks-that-changed td").allTextContents()).toEqual([
    HOSTILE,
    "command after turn 0",
    "10/10",
    "2/10",
  ]);
  expect(await page.locator(".headline").textContent()).toContain("(reference, small, live)");
  for (const link of [".grid th a", "#checks-that-changed a"]) {
    await page.locator(link).click();
    await until(() => page.locator(".sessions tbody tr").count()).toBe(8);
  }
  await page.locator(".sessions a").first().click();
  await until(heading).toBe(`${HOSTILE} failed`);
  await expectOnlyText(page, problems);
});
