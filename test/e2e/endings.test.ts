import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { callTool, say, startModel } from "../support/model.ts";
import { processesMentioning, uniqueSleep } from "../support/processes.ts";
import { createProject, eventsOf, SAMPLE, SCRIPTED, scriptedSuite } from "../support/project.ts";

const SAYS_DONE = [{ type: "response_contains", any: ["done"] }];
const oneTurn = (checks: unknown[] = SAYS_DONE, more = {}) =>
  scriptedSuite([{ steps: [{ say: "Done." }], checks }], more);
const agentRunning = (code: string) => ({
  "agent.yaml": { id: "mine", calibrate: false, command: ["node", "-e", code, "{prompt}"] },
});
const MINE = ["--suite", "suite.yaml", "--agent", "./agent.yaml"];

test("a 401 is errored, not failed, and the key that it echoes reaches neither agent nor disk", async () => {
  const key = "sk-test-0123456789abcdef";
  const model = await startModel(({ headers }, response) => {
    response
      .writeHead(401, { "set-cookie": "session=crumbs" })
      .end(`{"error":{"message":"Bad ${headers.authorization}"}}`);
  });
  const project = createProject({
    ...oneTurn(),
    ".env": `OPENAI_API_KEY=${key}\r\nOPENAI_BASE_URL=${model.url}\r\nE2E_MODEL=from-env\r\n`,
  });
  const url = `${model.url}?api-version=7&key=query-secret-value`;
  const { code, session, stderr } = await project.run([...SAMPLE, "--base-url", url, "--record"]);
  expect(code).toBe(1);
  expect(session).toMatchObject({ verdict: "errored", cause: "upstream", model: "from-env" });
  expect(model.requests[0].url).toBe("/v1/chat/completions?api-version=7&key=query-secret-value");
  expect(model.requests[0].headers.authorization).toBe(`Bearer ${key}`);
  const written = [project.state, join(project.dir, "recordings")]
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"));
  expect([...written, stderr].join()).toContain("Bad Bearer [REDACTED]");
  expect([...written, stderr].join()).not.toMatch(/sk-test-|query-secret-value|crumbs/);
});

test("each session's agent holds a token of its own, which opens no other session's gateway", async () => {
  const ask = (key: string) =>
    `fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body: "{}", headers: { authorization: "Bearer " + ${key} } })`;
  const code = `fs.writeFileSync("token", process.env.OPENAI_API_KEY);
    ${ask('"another"')}.then((r) => console.log(r.status, "done")).then(() => ${ask("process.env.OPENAI_API_KEY")})`;
  const project = createProject({
    ...oneTurn([{ type: "response_contains", all: ["401"] }]),
    ...agentRunning(code),
  });
  const { report } = await project.run([...MINE, "--mode", "scripted", "--repeat", "2"], {
    env: { OPENAI_API_KEY: "the-real-key" },
  });
  expect(report.verdict).toBe("passed");
  const tokens = report.sessions.map(({ dir }) =>
    readFileSync(join(dir, "workspace", "token"), "utf8"),
  );
  expect(new Set([...tokens, "the-real-key"]).size).toBe(3);
});

test("a turn fails on reaching the exchange limit, and the model is asked no more", async () => {
  const model = await startModel(() => callTool("glob_search", { pattern: "*" }));
  const project = createProject(oneTurn(SAYS_DONE, { limits: { maxExchanges: 30 } }));
  const { session } = await project.run([
    ...SAMPLE,
    "--base-url",
    model.url,
    "--max-exchanges",
    "3",
  ]);
  expect(session).toMatchObject({
    verdict: "failed",
    message: "Turn 0 reached the limit of 3 exchanges.",
  });
  expect(model.requests).toHaveLength(3);
});

test("an agent that answers without the gateway is an error, whatever it says", async () => {
  const project = createProject({ ...oneTurn(), ...agentRunning("console.log('Done.')") });
  const { session } = await project.run([...MINE, "--mode", "scripted"]);
  expect(session).toMatchObject({ verdict: "errored", cause: "harness" });
});

test("an agent that has reached the gateway, and then keeps a prompt from the model, fails", async () => {
  const code = `if (process.argv[1].startsWith("/")) console.log("Unknown command");
    else fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
      method: "POST",
      headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY },
      body: JSON.stringify({ model: "m", messages: [{ role: "user", content: process.argv[1] }] }),
    }).then(() => console.log("Done."))`;
  const steps = [{ say: "Done." }];
  const turns = [
    { prompt: "Hello.", steps },
    { prompt: "/etc is full.", steps },
  ];
  const project = createProject({
    "suite.yaml": { id: "s", turns, checks: SAYS_DONE },
    ...agentRunning(code),
  });
  const { session } = await project.run([...MINE, "--mode", "scripted"]);
  expect(session).toMatchObject({
    verdict: "failed",
    message:
      'The agent never sent the prompt of turn 1 to the model. It answered "Unknown command".',
  });
});

test("a dead agent fails with its own words, and later turns do not run", async () => {
  const twoTurns = scriptedSuite([
    { steps: [{ say: "Done." }] },
    { steps: [{ say: "Done." }], checks: SAYS_DONE },
  ]);
  const project = createProject({
    ...twoTurns,
    ...agentRunning("console.error('out of cheese'); process.exit(3)"),
  });
  const { session } = await project.run([...MINE, "--mode", "scripted"]);
  expect(session.verdict).toBe("failed");
  expect(session.message).toMatch(/exited with code 3:\nout of cheese/);
  expect(session.turns).toHaveLength(1);
});

test("a run in which no check ran is exit 2, even with --allow-unverified", async () => {
  const { code, session } = await createProject(oneTurn([])).run([
    ...SCRIPTED,
    "--allow-unverified",
  ]);
  expect([code, session.verdict]).toEqual([2, "unverified"]);
});

test("a check's command is killed at its limit, and fails", async () => {
  const sleep = uniqueSleep();
  const project = createProject(oneTurn([{ type: "command", run: `${sleep} & ${sleep}` }]));
  const { session } = await project.run([...SCRIPTED, "--command-timeout", "300ms"]);
  expect(session.turns[0].checks[0]).toMatchObject({
    verdict: "failed",
    message: expect.stringContaining("300ms"),
  });
  expect(processesMentioning(sleep)).toEqual([]);
});

test("Ctrl-C after two of five sessions keeps two results, exits 130 and leaves nothing running", async () => {
  const sleep = uniqueSleep();
  const model = await startModel(() =>
    model.requests.length <= 2 ? say("Done.") : callTool("bash_exec", { command: sleep }),
  );
  const args = [
    "run",
    "--json",
    ...SAMPLE,
    "--base-url",
    model.url,
    "--repeat",
    "5",
    "--concurrency",
    "1",
  ];
  const { child, done } = createProject(oneTurn()).start(args);
  await expect.poll(() => processesMentioning(sleep), { timeout: 60_000 }).not.toEqual([]);
  child.kill("SIGINT");
  const { code, stdout } = await done;
  expect(code).toBe(130);
  const verdicts = JSON.parse(stdout).sessions.map(({ verdict }) => verdict);
  expect(verdicts).toEqual(["passed", "passed", "cancelled", "cancelled", "cancelled"]);
  expect(processesMentioning(sleep)).toEqual([]);
});

test("the progress file counts reads that worked, and says failed when a check did", async () => {
  const project = createProject(
    scriptedSuite([
      {
        steps: [
          { read: "DHELIX.md" },
          { write: { path: "DHELIX.md", content: "# Rules\n" } },
          { say: "Done." },
        ],
      },
      {
        steps: [{ read: "./DHELIX.md" }, { run: "cat DHELIX.md" }, { say: "Done." }],
        checks: [{ type: "file_exists", path: "missing.txt" }],
      },
    ]),
  );
  const { session } = await project.run([...SCRIPTED, "--out", "out"]);
  expect(JSON.parse(readFileSync(join(session.dir, ".e2e-progress.json"), "utf8"))).toMatchObject({
    currentTurn: 2,
    totalTurns: 2,
    turnName: "turn 1",
    status: "failed",
    iterations: 3,
    totalIterations: 6,
    dhelixReads: 2,
    lastToolCall: "bash_exec",
    filesCreated: ["DHELIX.md"],
    errors: [expect.stringContaining("missing.txt")],
    startedAt: eventsOf(session)[0].ts,
    lastUpdatedAt: eventsOf(session).at(-1).ts,
  });
  expect(JSON.parse(project.read("out/report.json")).verdict).toBe("failed");
});

test.each([
  ["an unknown suite", ["--scenario", "context-retension"], /Did you mean "context-retention"/],
  [
    "an unknown agent",
    ["--suite", "suite.yaml", "--agent", "refrence"],
    /Did you mean "reference"/,
  ],
  ["a missing agent", ["--suite", "suite.yaml"], /dhelix agent was not found.*\n.*--agent-path/],
  ["a missing key", SAMPLE, /OPENAI_API_KEY is not set[\s\S]*--mode scripted/],
  ["a missing cassette", [...SAMPLE, "--mode", "replay"], /no cassette[\s\S]*--record/],
  ["a broken suite", ["--suite", "broken.yaml"], /broken\.yaml:5.*file_exist/],
  ["a duration with no unit", [...SCRIPTED, "--turn-timeout", "90"], /90s/],
  ["no selection", [], /Nothing is selected/],
])("%s is exit 2 with cause and fix, and starts nothing", async (_what, args, message) => {
  const broken =
    "id: broken\nturns:\n  - prompt: Hi\n    checks:\n      - { type: file_exist, path: a }\n";
  const project = createProject({ ...oneTurn(), "broken.yaml": broken });
  const { code, stderr } = await project.cli(["run", ...args], { env: { PATH: "/usr/bin:/bin" } });
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(readdirSync(project.root)).not.toContain("state");
});
