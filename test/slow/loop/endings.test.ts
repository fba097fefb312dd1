import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { repeats, sampleReport } from "../../../packages/reports/test/sample-run.ts";
import { callTool, say, startModel } from "../../support/model.ts";
import { createProject } from "../../support/project.ts";
import { open, serve, until } from "./pages.ts";

const CRITERIA = [
  "code_quality",
  "architecture",
  "test_quality",
  "instruction_compliance",
  "error_recovery",
  "context_retention",
];
const RATING = { rating: 4, reason: "The file is plain.", cites: ["a.txt"] };
const RATINGS = JSON.stringify(Object.fromEntries(CRITERIA.map((id) => [id, RATING])));

/** Each suite is named for how its session ends, and this is what its page must say. */
const ENDINGS = {
  judged: /judged passed.*Model-judged ratings.*The file is plain/s,
  errored: /errored \(upstream\).*This key may not do that/s,
  unverified: /unverified unverified.*no check/is,
  resumed: /resumed passed.*Resumed after an interruption/s,
  cancelled: /cancelled cancelled.*cancelled while it waited for a reply/s,
};

function suiteFile(id: string) {
  const checks = id === "unverified" ? [] : [{ type: "file_exists", path: "a.txt" }];
  return [`${id}.yaml`, { id, turns: [{ prompt: `Write a.txt, to be ${id}.`, checks }] }];
}

test("real sessions of every ending can be read in `view` and in the report", async () => {
  const files = Object.fromEntries(Object.keys(ENDINGS).map(suiteFile));
  const project = createProject(files);
  const unanswered = new Set(["resumed", "cancelled"]);
  let waiting = 0;
  const model = await startModel(({ body }, response) => {
    if (body.model === "judge") return say(RATINGS);
    const [, ending] = /to be (\w+)/.exec(JSON.stringify(body.messages)) ?? [];
    if (body.messages.at(-1)?.role !== "tool") {
      return callTool("file_write", { path: "a.txt", content: "one\n" });
    }
    if (unanswered.has(ending)) waiting += 1;
    else if (ending !== "errored") return say("I wrote a.txt.");
    else response.writeHead(403).end('{"error":{"message":"This key may not do that."}}');
  });

  const first = project.start([
    "run",
    ...["--suite", Object.keys(files).join(), "--agent", "reference", "--base-url", model.url],
    ...["--model", "large", "--price", "large=0.4/1.6", "--judge", "judge"],
  ]);
  await until(() => waiting).toBe(2);
  first.child.kill("SIGINT");
  await first.done;
  unanswered.delete("resumed");
  const second = project.start(["resume", "last"]);
  await until(() => [waiting, second.output.stderr.includes("PASSED")]).toEqual([3, true]);
  second.child.kill("SIGINT");
  await second.done;
  await project.cli(["report", "last", "--out", "report.html"]);

  const { page, text, look, url } = await serve(project, "last");
  const file = pathToFileURL(join(project.dir, "report.html")).href;
  for (const [where, address] of Object.entries({ view: url, report: file })) {
    await page.goto(address);
    await until(() => text("h1")).toEqual([expect.stringContaining("2 of 5 sessions passed")]);
    expect((await text("#cost-by-model")).join()).toMatch(
      /large5880\$0\.000\d+judge, as the judge3–unknown.*--price judge=/,
    );
    await look(`${where}-endings`);
    await page.locator(".sessions a").first().click();
    for (const [ending, said] of Object.entries(ENDINGS)) {
      await until(async () => (await text("main")).join()).toMatch(said);
      expect(await page.locator(".timeline .mark.bad").count()).toBe(0);
      if (where === "report") await look(ending);
      await page.keyboard.press("n");
    }
  }
}, 400_000);

test("a comparison's file shows its gates, and a new finding leads to its session", async () => {
  const finding = {
    type: "finding",
    rule: "call-without-result",
    severity: "error",
    turn: 0,
    exchange: 0,
    message: "The call of file_read has no result.",
  };
  const priced = (input: number) => ({ price: { input, output: 1.6 } });
  const next = repeats(9, 10, priced(0.8)).with(3, { plan: priced(0.8), events: [finding] });
  const project = createProject({
    "base.json": sampleReport(repeats(10, 10, priced(0.4)), "base"),
    "new.json": sampleReport(next, "new"),
  });
  const gates = ["--max-cost-rise", "25%", "--min-pass-rate", "80%"];
  await project.cli(["compare", "base.json", "new.json", ...gates, "--out", "page.html"]);
  const { page, text, look } = await open(pathToFileURL(join(project.dir, "page.html")).href);
  await until(() => text("#gates [data-label=Status]")).toEqual(["met", "missed"]);
  await look("gates");
  await page.locator("#findings-that-changed a").click();
  await until(() => text(".bar nav")).toEqual([expect.stringContaining("004-greeting")]);
  await until(async () => (await text("main")).join()).toContain(finding.message);
});
