// The pages that explain a bug, as a single file and in `view`. All the tests read the same three real runs.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openFirefox } from "../../support/firefox.ts";
import { createProject } from "../../support/project.ts";
import { ONCE_SUITE, tinyAgent } from "../../support/tiny-agent.ts";
import { open, startView, until } from "./pages.ts";

const cleanups = [];
afterAll(() => Promise.all(cleanups.map((cleanup) => cleanup())));

const suite = (id: string, prompt: string, calls: number) => {
  const runs = Array.from({ length: calls }, (_, at) => ({ run: `echo entry-${at}` }));
  const checks = [{ type: "command", run: "true" }];
  return { id, turns: [{ prompt, steps: [...runs, { say: "Done." }], checks }] };
};
const project = createProject(
  {
    "careless/agent.yaml": {
      id: "careless",
      command: ["node", "{dir}/main.mjs", "{prompt}"],
      tools: { sh: "run" },
    },
    "careless/main.mjs": readFileSync(join(import.meta.dirname, "careless-agent.mjs")),
    "suites/a.yaml": suite("forget", "Forget nothing of the ledger.", 12),
    "suites/b.yaml": suite("blank", "Blank lines are to be kept.", 2),
    "suites/c.yaml": suite("sound", "Count the entries.", 1),
    "suites/d.yaml": suite("again", "Forget none of it.", 6),
    ...tinyAgent("twice", { runsTwice: true }),
    ...tinyAgent("tiny"),
    "once.yaml": ONCE_SUITE,
  },
  { whenDone: (cleanup) => cleanups.push(cleanup) },
);
const FORGET = "session=001-forget-careless";
let viewUrl: string;

async function diverge() {
  const selection = ["--suite", "once.yaml", "--agent", "tiny/agent.yaml"];
  await project.run([...selection, "--mode", "scripted", "--record"]);
  project.write({
    ...tinyAgent("tiny", { system: "Be short." }),
    "tiny/main.mjs": project.read("tiny/main.mjs").replace("run() ||", '"Error: EISDIR" ||'),
  });
  await project.run([...selection, "--mode", "replay", ...keptAs("diverged")]);
}

const keptAs = (name: string) => ["--label", name, "--out", name];

beforeAll(async () => {
  const careless = ["--suite", "suites", "--agent", "careless/agent.yaml", "--mode", "scripted"];
  const drills = ["--drill", "command-run-again,broken-arguments,interrupt-tool,deny-command"];
  await Promise.all([
    project.run([...careless, ...keptAs("careless")]),
    project.cli(["audit", "--agent", "twice/agent.yaml,reference", ...drills, ...keptAs("audit")]),
    diverge(),
  ]);
  viewUrl = (await startView(project)).url;
}, 400_000);

const ADDRESSES = {
  "a single file": (run, place) =>
    `${pathToFileURL(join(project.dir, run, "report.html"))}#${place}`,
  view: (run, place) => `${viewUrl}#run=${run}&${place}`,
};

const scrolled = () => Math.round(scrollY);
const unfolded = () => [...document.querySelectorAll("details[open]")].map(({ id }) => id);

/** Scrolls, unfolds, copies and moves through the history, in either browser. */
async function expectPlacesKept(page, url: string) {
  const place = async () => [await page.evaluate(scrolled), await page.evaluate(unfolded)];
  const count = (selector) =>
    page.evaluate((wanted) => document.querySelectorAll(wanted).length, selector);
  // A driver would first scroll to it, although the bar is always in sight.
  const clickInBar = (selector) =>
    page.evaluate((link) => document.querySelector(`.bar ${link}`).click(), selector);
  await page.goto(url);
  await until(() => count("#exchange-0-6")).toBe(1);
  await page.click("#turn-0 .more");
  await page.click("#exchange-0-12 > summary");
  await until(() => count("#exchange-0-12 .request")).toBe(1);
  await page.click("#exchange-0-12 .request details.came > summary");
  await until(() => count("#exchange-0-12 .came pre")).toBe(1);
  await page.evaluate(() => scrollBy(0, -137));
  const left = await place();
  expect(left[0]).toBeGreaterThan(500);
  await clickInBar("nav .end a");
  await until(() => page.evaluate(() => document.title)).toMatch(/^blank/);
  await until(() => page.evaluate(scrolled)).toBe(0);
  await page.goBack();
  await until(place).toEqual(left);
  await page.reload();
  await until(place).toEqual(left);
  const link = await page.evaluate(() => location.href);
  await page.goForward();
  await until(() => page.evaluate(() => document.title)).toMatch(/^blank/);
  await page.goto("about:blank");
  await page.goto(link);
  await until(place).toEqual(left);

  await page.click(".cause .command button");
  await until(() => page.evaluate(() => document.querySelector(".cause button").textContent)).toBe(
    "Copied",
  );
  await clickInBar("nav > a");
  await until(() => count("#search")).toBe(1);
  await page.click("#search");
  await page.paste();
  await until(() => page.evaluate(() => document.activeElement.value)).toMatch(
    /^dhelix-e2e run --suite \S*a\.yaml/,
  );
}

describe.for(Object.keys(ADDRESSES))("in %s", { timeout: 400_000 }, (form) => {
  const visit = (run: string, place = "") => open(ADDRESSES[form](run, place));

  test("lost history is shown beside the request before, with the model's summary", async () => {
    const { page, text, look } = await visit("careless");
    await page.locator("#findings h3 > a", { hasText: "history-lost" }).click();
    const exchange = "#exchange-0-6";
    await until(() => text(`${exchange} > summary`)).toEqual([
      expect.stringContaining("4 items left, 2 came"),
    ]);
    expect((await text(`${exchange} details.left`)).join()).toMatch(
      /messages\[2\].*echo entry-0.*messages\[5\]resultentry-1/s,
    );
    expect(await text(`${exchange} details.came .place`)).toEqual(["messages[6]", "messages[7]"]);
    expect(await text(`${exchange} .request`)).toEqual([
      expect.stringContaining("4 items as before"),
    ]);
    expect(await text(`${exchange} .request`)).toEqual([expect.not.stringContaining("entry-2")]);
    const [summary] = await text(`${exchange} pre.summary`);
    await page.locator("#exchange-0-5 > summary").click();
    await until(() => text("#exchange-0-5 pre")).toEqual([summary]);
    await look("lost-history");
  });

  test("an empty message is shown as it was sent, under the number that its finding gives", async () => {
    const { page, text } = await visit("careless", "session=002-blank-careless");
    await until(() => text("#findings pre")).toEqual([expect.stringMatching(/^messages\[6\]/)]);
    await page.locator("#findings a").click();
    await until(async () => (await text("#exchange-0-2 details.came > summary")).slice(2)).toEqual([
      "messages[6]assistant(empty)content-emptycame",
      "messages[7]userGo on.came",
    ]);
  });

  test("every changed line of a system prompt and of a tool is shown, and the rest unfolds", async () => {
    const { page, text, look } = await visit("careless", `${FORGET}&turn=0&exchange=2`);
    await until(() => text(".edit .came span")).toEqual([
      "Runs a command in bash.",
      ...Array.from({ length: 12 }, (_, at) => `Rule ${at * 5}: be thorough.`),
    ]);
    expect(await text(".edit .left span")).toHaveLength(13);
    await page.getByText("4 lines as before").last().click();
    await until(() => text(".edit .stayed span")).toContain("Rule 59: be plain.");
    await look("edited-prompt");
  });

  test("each finding is marked at its turn and exchange, and a rule's name finds its sessions", async () => {
    const { page, text } = await visit("careless", FORGET);
    await until(() => text("h1")).toEqual(["forget passed"]);
    const marks = page.locator(".timeline nav .mark, .turn > header .mark");
    expect(await marks.evaluateAll((all) => all.map((mark) => mark.ariaLabel))).toEqual([
      "error",
      "error",
    ]);
    const { sessions } = JSON.parse(project.read("careless/report.json"));
    expect(sessions[0].findings.map(({ rule }) => rule)).toContain("history-lost");
    for (const { rule, exchange } of sessions[0].findings) {
      expect(await text(`#exchange-0-${exchange} > summary .tag`)).toContain(rule);
      expect(await text("#findings a")).toContain(`${rule}, turn 0, exchange ${exchange}`);
    }
    await page.keyboard.press("Escape");
    await page.locator("#search").fill("history-lost");
    await until(() => text(".sessions .name > a")).toEqual([
      "001-forget-careless",
      "004-again-careless",
    ]);
    expect(await text(".named .bad")).toContain("history-lost");
  });

  test("an audit lists its bugs worst first with the agents side by side, and what does not apply stands apart", async () => {
    const { page, text, look } = await visit("audit");
    const { bugs, sessions } = JSON.parse(project.read("audit/report.json"));
    await until(() => text("h1")).toEqual([`Audit of 2 agents: ${bugs.length} errors`]);
    expect(bugs.length).toBeGreaterThan(1);
    expect((await text("#errors h3 > a")).map((title) => title.split(" ")[0])).toEqual(
      bugs.map(({ id }) => id),
    );
    expect(await text("#bugs th")).toEqual(["Bug", "Harm", "tiny", "reference"]);
    expect(await text("#bugs [data-label=tiny]")).toEqual(bugs.map(() => "error"));
    expect(await text("#bugs [data-label=reference]")).toEqual(bugs.map(() => "–"));
    for (const [at, bug] of bugs.entries()) {
      const { drill, reproduce } = sessions.find(({ id }) => id === bug.sessions[0]);
      expect((await text(".bug .evidence"))[at]).toContain(bug.message.slice(0, 40));
      expect((await text(".bug .command code"))[at]).toBe(reproduce);
      if (bug.id === "command-run-again") expect((await text(".bug .harm"))[at]).toBe(drill.harm);
    }
    expect((await text("#not-applicable")).join()).toContain("interrupt-tool");
    expect((await text("#errors, #bugs")).join()).not.toContain("interrupt-tool");
    await page.getByText("What the model was sent").last().click();
    await until(async () => (await text(".bug details.came")).length).toBeGreaterThan(0);
    await look("audit");
    await page.getByLabel("Failures only").check();
    const failed = sessions.filter(({ verdict }) => verdict === "failed");
    await until(() => text(".sessions .name > a")).toEqual(failed.map(({ id }) => id));
  });

  test("a diverged run gives the command that records again, and leads to the item that diverged", async () => {
    const { page, text, look } = await visit("diverged");
    await until(() => text("#failures .command")).toContainEqual(
      expect.stringMatching(/^Record again.*--record/),
    );
    expect((await text("main")).join()).not.toContain("cassette accept");
    await page.locator(".failure a").click();
    for (const place of [".cause", "#turn-0"]) {
      await until(() => text(`${place} .two-sides div`)).toEqual([
        "recordedok",
        "nowError: EISDIR",
      ]);
    }
    await page.getByText("See what was sent").click();
    await until(async () => (await text("#exchange-0-1")).join()).toMatch(
      /Be short\..*\[3\]failed resultError: EISDIRhistory\[2\]/s,
    );
    await look("divergence");
  });

  test("a link, a reload, Back and Forward lead to the same place, and Copy copies", async () => {
    const { page } = await open("about:blank");
    await expectPlacesKept(
      Object.assign(page, { paste: () => page.keyboard.press("ControlOrMeta+v") }),
      ADDRESSES[form]("careless", FORGET),
    );
  });
});

test("Firefox keeps places and copies too", async () => {
  const page = await openFirefox(project);
  for (const address of Object.values(ADDRESSES))
    await expectPlacesKept(page, address("careless", FORGET));
}, 400_000);
