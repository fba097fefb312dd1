// A live service that refuses, throttles or goes silent: whose fault it is, what it cost, and how a run goes on.
import { expect, test } from "vitest";
import { said } from "../../support/gateway.ts";
import { ratings } from "../../support/judge.ts";
import { callTool, say, startModel } from "../../support/model.ts";
import { createProject, eventsOf, SAMPLE } from "../../support/project.ts";
import { NOTES_SUITE, startNotesModel } from "../../support/queue.ts";
import { startUpstream } from "../../support/upstream.ts";

const notesProject = (more = {}) => createProject({ "suite.yaml": { ...NOTES_SUITE, ...more } });
const verdictsIn = ({ sessions }) => sessions.map(({ verdict }) => verdict);

function refuse(response, status: number, error: object, headers = {}) {
  response.writeHead(status, { "retry-after-ms": "1", ...headers }).end(JSON.stringify({ error }));
  return {};
}

async function resume(project, ...flags: string[]) {
  const { stdout, stderr, code } = await project.cli(["resume", "last", "--json", ...flags]);
  expect(stdout, stderr).not.toBe("");
  return { code, report: JSON.parse(stdout) };
}

test("a service that never answers is an error of the service, and no failure", async () => {
  const { url } = await startModel(() => undefined);
  const { code, session } = await notesProject().run([
    ...SAMPLE,
    "--base-url",
    url,
    "--turn-timeout",
    "4s",
  ]);
  expect([code, session.verdict, session.cause]).toEqual([1, "errored", "upstream"]);
  expect(session.message).toContain("had sent nothing");
});

test.each([
  ["hides no endless loop", 99, "failed"],
  ["costs no exchange", 3, "passed"],
])("a 503 that the agent got past %s", async (_name, calls, verdict) => {
  const { url, requests } = await startModel((_request, response) => {
    if (requests.length <= 2) return refuse(response, 503, { message: "Down." });
    const isDone = requests.length - 2 > calls;
    return isDone
      ? say("Done.")
      : callTool("bash_exec", { command: "true" }, `c${requests.length}`);
  });
  const project = notesProject({ turns: [{ prompt: "Work.", checks: [{ type: "reply_given" }] }] });
  const { session } = await project.run([...SAMPLE, "--base-url", url, "--max-exchanges", "5"]);
  expect(session.verdict, session.message).toBe(verdict);
});

test.each([
  ["tool-use", "passed", "5 of 5 checks passed"],
  ["context-retention", "failed", "12 of 13 checks failed"],
])("the shipped %s of a real model replays as %s", async (suite, verdict, message) => {
  const flags = ["--agent", "reference", "--mode", "replay", "--model", "SmolLM2-1.7B-Instruct"];
  const { session } = await createProject().run(["--suite", suite, ...flags]);
  expect(session).toMatchObject({ verdict, message: expect.stringContaining(message) });
});

test("the reference agent sends back the reasoning that came with a call", async () => {
  const model = await startNotesModel(({ step }) =>
    step === 0
      ? { ...callTool("bash_exec", { command: "true" }), reasoning_content: "Hm." }
      : undefined,
  );
  await notesProject().run(model.flags);
  expect(model.requests[1].body.messages.at(-2)).toMatchObject({ reasoning_content: "Hm." });
});

test("signed reasoning that translation kept outlasts an interruption", async () => {
  let isDown = true;
  const thinking = { type: "thinking", thinking: "Hm.", signature: "sig" };
  const use = { type: "tool_use", id: "c1", name: "bash_exec", input: { command: "true" } };
  const { url, calls } = await startUpstream("messages", ({ items }, response) => {
    if (items.at(-1).kind === "user") {
      return void response.end(
        JSON.stringify({ type: "message", content: [thinking, use], stop_reason: "tool_use" }),
      );
    }
    return isDown ? void refuse(response, 503, { message: "Down." }) : said("Done.");
  });
  const project = notesProject({ turns: [{ prompt: "Work.", checks: [{ type: "reply_given" }] }] });
  await project.run([...SAMPLE, "--base-url", `${url}/messages`]);
  isDown = false;
  expect(verdictsIn((await resume(project, "--errored")).report)).toEqual(["passed"]);
  expect(calls.at(-1).body.messages[1].content[0]).toEqual(thinking);
});

test("a context that overflows is the agent's failure, and compare calls it a regression", async () => {
  let overflows = false;
  const model = await startNotesModel(({ step }, _request, response) => {
    const error = { message: "Too many tokens.", code: "context_length_exceeded" };
    return overflows && step > 0 ? refuse(response, 400, error) : undefined;
  });
  const project = notesProject();
  const before = await project.run([...model.flags, "--repeat", "3"]);
  overflows = true;
  const after = await project.run([...model.flags, "--repeat", "3"]);
  expect(verdictsIn(after.report)).toEqual(["failed", "failed", "failed"]);
  expect(after.session.message).toContain("refused as too long");
  const ids = [before, after].map(({ report }) => report.runId);
  expect((await project.cli(["compare", ...ids])).code).toBe(1);

  const gated = (rate: string) => project.cli(["compare", ids[0], ids[0], "--min-pass-rate", rate]);
  expect((await gated("100%")).code).toBe(0);
  expect((await project.cli(["compare", ids[1], ids[1], "--min-pass-rate", "50%"])).code).toBe(1);
});

test("resume runs errored sessions again, adds repeats and takes a higher budget, paying for nothing twice", async () => {
  let isDown = true;
  const model = await startNotesModel(({ step }, _request, response) =>
    isDown && step === 3 ? refuse(response, 503, { message: "Down." }) : undefined,
  );
  const project = notesProject();
  const first = await project.run([...model.flags, "--run-tokens", "500"]);
  expect(first.session).toMatchObject({ verdict: "errored", cause: "upstream" });
  isDown = false;
  model.requests.length = 0;

  expect(verdictsIn((await resume(project)).report)).toEqual(["errored"]);
  expect(verdictsIn((await resume(project, "--errored")).report)).toEqual(["passed"]);
  expect(verdictsIn((await resume(project, "--repeat", "2")).report)).toEqual([
    "passed",
    "cancelled",
  ]);
  const last = await resume(project, "--run-tokens", "5000");
  expect([last.code, ...verdictsIn(last.report)]).toEqual([0, "passed", "passed"]);
  expect(last.report.sessions[1].reproduce).toMatch(/ --run-tokens 5000$/);
  expect(model.steps()).toEqual([3, 0, 1, 2, 3]);
});

test("a suite's volatile text and flaky tools hold for its journal too", async () => {
  const command =
    "echo coin-$(od -An -N8 -tx1 /dev/urandom | tr -d ' ' | tr 0-9a-f g-v); test -e ../../../flipped";
  let isDown = true;
  const model = await startNotesModel(({ step }, _request, response) => {
    if (step === 0) return callTool("bash_exec", { command });
    return isDown && step === 3 ? refuse(response, 503, { message: "Down." }) : undefined;
  });
  const turns = [
    { prompt: "Toss a coin.", checks: [{ type: "reply_given" }] },
    { prompt: "Write a note." },
  ];
  const project = notesProject({
    turns,
    replay: { volatile: ["coin-\\w+"], flakyTools: ["bash_exec"] },
  });
  const { session } = await project.run([...model.flags, "--sandbox", "off"]);
  project.write({ [`../state/runs/${session.dir.split("/").at(-3)}/flipped`]: "" });
  isDown = false;
  const events = eventsOf((await resume(project, "--errored")).report.sessions[0]);
  expect(events.find(({ type }) => type === "tool_result").failed).toBe(false);
  expect(events.flatMap(({ type, origin }) => (type === "exchange" ? origin : []))).toEqual([
    "journal",
    "journal",
    "journal",
    "live",
  ]);
});

test("a dry run estimates its cost from a script, and then from earlier sessions", async () => {
  const model = await startNotesModel();
  const project = notesProject();
  const flags = [...model.flags, "--model", "m", "--price", "m=10/100"];
  const dryRun = async (...args: string[]) =>
    (await project.cli(["run", "--dry-run", ...args])).stdout;
  expect(await dryRun(...flags)).toContain("Estimated cost: unknown.");
  expect(await dryRun(...flags.slice(2), "--scenario", "error-recovery")).toMatch(
    /a script, so a model will use more[\s\S]*at least \$0\.\d/,
  );

  await project.run([...flags, "--record"]);
  // Four exchanges of 100 and 10 tokens, fifty times.
  const estimate = { tokens: 22_000, costUsd: expect.closeTo(0.4), seenWith: ["m"] };
  const estimates = async () =>
    JSON.parse(await dryRun(...flags, "--repeat", "50", "--json")).estimates;
  expect(await estimates()).toMatchObject([{ ...estimate, basis: "earlier sessions" }]);
  await project.cli(["prune", "--older-than", "0"]);
  expect(await estimates()).toMatchObject([{ ...estimate, basis: "cassettes" }]);
  expect(model.requests).toHaveLength(4);
});

test("regrade --judge asks only for the ratings that were missed, and counts their cost", async () => {
  let asked = 0;
  const model = await startNotesModel((_place, { body }, response) => {
    if (body.model !== "judge") return undefined;
    return ++asked === 2 ? refuse(response, 400, { message: "Not now." }) : ratings(asked);
  });
  const project = notesProject();
  const flags = [
    "--judge",
    "judge",
    "--price",
    "judge=10/100",
    "--repeat",
    "2",
    "--concurrency",
    "1",
  ];
  const { report } = await project.run([...model.flags, ...flags]);
  const judgementsIn = ({ sessions }) =>
    sessions.map((session) => eventsOf(session).filter(({ type }) => type === "judgement"));
  expect(judgementsIn(report)).toMatchObject([[{ score: 1 }], [{ score: null }]]);

  const { code, stdout } = await project.cli(["regrade", "last", "--judge", "--json"]);
  expect([code, asked]).toEqual([0, 3]);
  expect(judgementsIn(JSON.parse(stdout))).toMatchObject([
    [{ score: 1 }],
    [{ score: 3, costUsd: 0.002 }],
  ]);
});

test("doctor tries each model of a plan, and says which flag would mend what was refused", async () => {
  const { url, requests } = await startModel(({ body }, response) => {
    if (body.model === "locked") return refuse(response, 401, { message: "Bad key." });
    if (body.model === "typo") return refuse(response, 404, { message: "No such model." });
    if (body.model === "talker" || body.messages.at(-1).role === "tool")
      return say("It printed probe.");
    return callTool("bash_exec", { command: "echo probe" });
  });
  const models = ["sound", "locked", "typo", "talker"];
  const plan = {
    scenarios: ["all"],
    agents: ["reference"],
    repeat: 20,
    record: true,
    baseUrl: url,
    models,
  };
  const project = createProject({ "night.yaml": plan });
  const { code, stdout } = await project.cli(["doctor", "--plan", "night.yaml", "--json"]);
  expect(JSON.parse(stdout).route).toMatchObject([
    { name: "reference, sound", ok: true },
    {
      ok: false,
      detail: expect.stringContaining("Bad key."),
      fix: expect.stringContaining("--api-key-env"),
    },
    { ok: false, fix: expect.stringContaining("give --model") },
    { ok: false, fix: expect.stringContaining("called no tool") },
  ]);
  const offline = await project.cli(["doctor", "--plan", "night.yaml", "--mode", "scripted"]);
  expect([code, offline.code, requests.length]).toEqual([2, 0, 5]);
  expect((await project.cli(["status"])).stdout).not.toContain("tool-use");
});
