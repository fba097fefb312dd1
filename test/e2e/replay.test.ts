import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { callTool, say, startModel } from "../support/model.ts";
import { createProject, eventsOf, SAMPLE, SCRIPTED, scriptedSuite } from "../support/project.ts";

const REPLAY = [...SAMPLE, "--mode", "replay"];
const CASSETTE = "recordings/sample/reference/scripted.json";
const has = (path: string, substring: string) => [{ type: "file_contains", path, substring }];
const bash = (command: string, id?: string) => callTool("bash_exec", { command }, id);
const originsOf = (session) =>
  eventsOf(session).flatMap((event) => (event.type === "exchange" ? [event.origin] : []));

const twoFiles = ({ second = "Write b.", content = "wait 30s", more = {} } = {}) =>
  scriptedSuite(
    [
      {
        prompt: "Write a.",
        steps: [{ write: { path: "a", content } }, { say: "Done." }],
        checks: has("a", "wait"),
      },
      {
        prompt: second,
        steps: [{ run: "echo two > b" }, { say: "Done." }],
        checks: has("b", "two"),
      },
    ],
    more,
  );

const writesB = () =>
  startModel(({ body }) =>
    body.messages.at(-1).role === "user" ? bash("echo live two > b") : say("Done."),
  );

test("volatile output, quoted values and kills replay strictly without the sandbox, in an awkward folder", async () => {
  const stranger = spawn("sleep", ["60"]);
  onTestFinished(() => void stranger.kill());
  const model = await startModel(({ body }) => {
    const [started, hex] = body.messages
      .filter(({ role }) => role === "tool")
      .map(({ content }) => content.trim());
    const steps = [
      bash("sleep 50 >/dev/null 2>&1 & echo $!", "start"),
      bash("echo a$(od -An -N8 -tx1 /dev/urandom | tr -d ' ')1", "hex"),
      bash(
        `kill ${started} && cd /workspace && date && time true && echo stopped > /workspace/state`,
        "stop",
      ),
      callTool("file_write", { path: "/workspace/id", content: `${hex}` }),
      // In the sandbox there is no such process. Outside it, it is this test's bystander.
      bash(`kill ${stranger.pid}`, "guess"),
    ];
    return steps[(body.messages.length - 2) / 2] ?? say("Done.");
  });
  const project = createProject({
    "suite.yaml": { id: "sample", turns: [{ prompt: "Go.", checks: has("state", "stopped") }] },
  });
  const live = await project.run([
    ...SAMPLE,
    "--base-url",
    model.url,
    "--record",
    "--sandbox",
    "required",
  ]);
  expect(live.session.verdict).toBe("passed");

  const env = { DHELIX_E2E_HOME: join(project.root, "내 작업 폴더") };
  const replay = await project.run([...REPLAY, "--strict", "--sandbox", "off"], { env });
  expect(replay.session, replay.stderr).toMatchObject({
    verdict: "passed",
    sandbox: "none",
    drift: [],
  });
  expect(replay.report.digest).toBe(live.report.digest);
  const idIn = ({ session }) => readFileSync(join(session.dir, "workspace", "id"), "utf8");
  expect(idIn(replay)).not.toBe(idIn(live));
  expect(stranger.signalCode).toBeNull();
});

test("the digest tells apart work that differs in one duration", async () => {
  const digests = ["wait 30s", "wait 60s"].map(
    async (content) => (await createProject(twoFiles({ content })).run(SCRIPTED)).report.digest,
  );
  expect(new Set(await Promise.all(digests)).size).toBe(2);
});

test("a divergence gives the command that records again, with the user's service and never the cassette's", async () => {
  const model = await startModel(({ body }) =>
    body.messages.at(-1).role === "user"
      ? bash("echo wait > a; echo two > b", `c${body.messages.length}`)
      : say("Done."),
  );
  const project = createProject(twoFiles());
  const env = { MY_KEY: "secret-value-123" };
  const endpoint = [
    "--base-url",
    model.url,
    "--api-key-env",
    "MY_KEY",
    "--api-key-header",
    "api-key",
  ];
  await project.run([...SAMPLE, "--model", "m1", ...endpoint, "--record"], { env });
  expect(project.read("recordings/sample/reference/m1.json")).not.toContain(env.MY_KEY);

  project.write(twoFiles({ second: "Write b, in 5s." }));
  const bare = await project.run(REPLAY);
  expect(bare.stderr).toContain("--mode live --model m1 --record");
  expect(bare.stderr).not.toMatch(/--base-url|--api-key/);
  const { code, session, stderr } = await project.run([...REPLAY, ...endpoint]);
  const again = ["run", ...SAMPLE, "--mode", "live", "--model", "m1", ...endpoint, "--record"];
  expect(code).toBe(1);
  expect(session.message).toContain(
    "Diverged at turn 1, exchange 0, in user prompt: the prompt differs\n- Write b.\n+ Write b, in 5s.",
  );
  expect(stderr).toContain(`dhelix-e2e ${again.join(" ")}`);
  expect((await project.cli(again, { env })).code).toBe(0);
  expect((await project.run(REPLAY)).code).toBe(0);
});

test("--live-from-turn pays only for later turns, and saves a fork that replays", async () => {
  const project = createProject(twoFiles());
  const model = await writesB();
  await project.run([...SCRIPTED, "--record"]);
  project.write(twoFiles({ second: "Write b, edited." }));
  const fork = await project.run([
    ...REPLAY,
    "--live-from-turn",
    "1",
    "--model",
    "m2",
    "--base-url",
    model.url,
    "--record",
  ]);
  expect(fork.session).toMatchObject({
    verdict: "passed",
    wentLive: { reason: "turn", turn: 1, model: "m2" },
  });
  expect(originsOf(fork.session)).toEqual(["cassette", "cassette", "live", "live"]);
  expect(model.requests.map(({ body }) => [body.model, body.messages.length])).toEqual([
    ["m2", 6],
    ["m2", 8],
  ]);

  expect((await project.run([...REPLAY, "--model", "m2", "--strict"])).code).toBe(0);
  const diff = await project.cli([
    "cassette",
    "diff",
    CASSETTE,
    "recordings/sample/reference/m2.json",
  ]);
  expect(diff.code).toBe(1);
  expect(diff.stdout).toContain("replies from a script, then from turn 1 the live model m2");
  expect(diff.stdout).toContain(
    "Turn 1, exchange 0: call bash_exec\n    - command: echo two > b\n    + command: echo live two > b",
  );
  expect(diff.stdout).not.toContain("Turn 0");
});

test("--live-on-divergence asks the model nothing until the session leaves its cassette", async () => {
  const project = createProject(twoFiles());
  const model = await writesB();
  await project.run([...SCRIPTED, "--record"]);
  const args = [...REPLAY, "--live-on-divergence", "--base-url", model.url];
  expect((await project.run(args)).code).toBe(0);
  expect(model.requests).toEqual([]);
  project.write(twoFiles({ second: "Write b, edited." }));
  const { session } = await project.run(args);
  expect(session).toMatchObject({ verdict: "passed", wentLive: { reason: "divergence", turn: 1 } });
  expect(model.requests).toHaveLength(2);
});

test("a failed session leaves the earlier cassette alone, until it is saved by force, and replays to its failure", async () => {
  const project = createProject(twoFiles());
  await project.run([...SCRIPTED, "--record"]);
  const good = project.read(CASSETTE);
  const failed = await project.run([...SCRIPTED, "--record", "--max-exchanges", "1"]);
  expect(failed.stderr).toContain(`cassette save ${failed.report.runId} --force`);
  expect((await project.cli(["cassette", "save", "last"])).code).toBe(1);
  expect(project.read(CASSETTE)).toBe(good);

  expect((await project.cli(["cassette", "save", "last", "--force"])).code).toBe(0);
  expect((await project.run(REPLAY)).session).toMatchObject({
    verdict: "failed",
    message: failed.session.message,
  });
  const shown = await project.cli(["cassette", "show", CASSETTE]);
  expect(shown.stdout).toContain(
    "[0] call file_write\n    path: a\n    content: wait 30s\n  [0] stopped",
  );
});

test("faults strike where the suite says, and one that is not survived fails the same way in replay", async () => {
  const project = createProject(twoFiles());
  const suite = JSON.parse(project.read("suite.yaml"));
  suite.turns[0].faults = [{ type: "malformed_arguments" }, { type: "server_error", at: 2 }];
  suite.turns[1].faults = [
    { type: "rate_limit", retryAfter: "1ms" },
    { type: "empty_reply", times: 2 },
  ];
  project.write({ "suite.yaml": suite });
  const first = await project.run([...SCRIPTED, "--record"]);
  const ending = {
    verdict: "failed",
    cause: null,
    message: "The agent did not recover from the injected empty_reply in turn 1.",
  };
  expect(first.session).toMatchObject(ending);
  expect(originsOf(first.session)).toEqual([
    "fault",
    "script",
    "fault",
    "script",
    "fault",
    "fault",
    "fault",
  ]);
  const replay = await project.run([...REPLAY, "--strict"]);
  expect(replay.session).toMatchObject(ending);
  expect(replay.report.digest).toBe(first.report.digest);
});

test("a fault that never strikes leaves the session unverified, also when regraded", async () => {
  const files = scriptedSuite([{ steps: [{ say: "Hello." }], checks: [{ type: "reply_given" }] }]);
  Object.assign(files["suite.yaml"].turns[0], { faults: [{ type: "server_error", at: 5 }] });
  const project = createProject(files);
  const { code, session } = await project.run(SCRIPTED);
  expect([code, session.verdict, session.message]).toEqual([
    2,
    "unverified",
    expect.stringContaining("0 of the 1"),
  ]);
  expect(JSON.parse((await project.cli(["regrade", "last", "--json"])).stdout).verdict).toBe(
    "unverified",
  );
});

test("a stall that outlasts the turn fails, and its replay does not wait for the limit", async () => {
  const turns = [{ prompt: "Go.", faults: [{ type: "stall" }], checks: has("a", "a") }];
  const project = createProject(scriptedSuite([{ steps: [{ say: "Done." }] }], { turns }));
  const first = await project.run([...SCRIPTED, "--record", "--turn-timeout", "4s"]);
  expect(originsOf(first.session)).toEqual(["fault"]);
  expect((await project.run(REPLAY)).session).toMatchObject({
    verdict: "failed",
    message: "Turn 0 ran past its limit of 4s.",
  });
});

test("verify names damage, truncation, secrets and a suite that moved on, and accepts changed line endings", async () => {
  const project = createProject(twoFiles());
  await project.run([...SCRIPTED, "--record"]);
  const text = project.read(CASSETTE);
  const key = `sk-${"a1".repeat(16)}`;
  project.write({
    "all/crlf.json": `\uFEFF${text.replaceAll("\n", "\r\n")}`,
    "all/cut.json": text.slice(0, 2000),
    "all/edited.json": text.replace("Wrote a", "Wrote b"),
    "all/leak.json": text.replace("Wrote a", key),
  });
  const { code, stdout } = await project.cli([
    "cassette",
    "verify",
    "all",
    "--suite",
    "suite.yaml",
  ]);
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /ok {2}all.crlf.json\nBAD all.cut.json\n.*cut short.*\n.*\nBAD all.edited.json\n.*changed after recording/,
  );
  expect(stdout).toMatch(/BAD all.leak.json\n {4}Line \d+ holds what looks like an API key/);
  expect(stdout).not.toContain(key);

  project.write(twoFiles({ second: "Write c." }));
  expect((await project.cli(["cassette", "verify", "--suite", "suite.yaml"])).stdout).toContain(
    "The prompt of turn 1 has changed.",
  );
});

test("--replay-model picks the cassette that a fork starts from, and --model answers the rest", async () => {
  const project = createProject(twoFiles());
  const model = await writesB();
  const fork = (...more: string[]) => [
    ...REPLAY,
    "--live-from-turn",
    "1",
    "--base-url",
    model.url,
    ...more,
  ];
  await project.run([...SCRIPTED, "--record"]);
  await project.run(fork("--model", "m2", "--record"));

  const { session } = await project.run(fork("--replay-model", "m2", "--model", "m3"));
  expect(session).toMatchObject({
    verdict: "passed",
    model: "m3",
    source: "mixed",
    replies: { path: expect.stringContaining("m2.json") },
  });
  expect(model.requests.at(-1).body.model).toBe("m3");
  expect((await project.run(fork("--replay-model", "m2"))).session.wentLive.model).toBe("m2");
  expect(await project.cli(["run", ...fork("--replay-model", "m9")])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Pick one with --replay-model"),
  });
});

test("the shipped recordings are whole, hold no secret and fit their suites", async () => {
  const { code, stdout } = await createProject().cli(["cassette", "verify"]);
  expect(stdout).toContain("upstream-faults");
  expect(stdout).not.toMatch(/BAD|not compared/);
  expect(code).toBe(0);
});

test.each([
  [[...SCRIPTED, "--live-from-turn", "1"], "Add --mode replay."],
  [[...REPLAY, "--live-from-turn", "2"], "sample has no turn 2."],
  [[...REPLAY, "--record"], "A replay has no new replies to record."],
  [[...REPLAY, "--replay-model", "scripted", "--model", "m2"], "--model would not be used"],
  [[...REPLAY, "--volatile", "("], "is not a regular expression"],
])("%j is refused", async (args, message) => {
  const project = createProject(twoFiles());
  const { code, stderr } = await project.cli(["run", ...args]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(existsSync(join(project.state, "runs"))).toBe(false);
});

test("time that ran out on a failing service is errored, in replay too", async () => {
  const model = await startModel(
    (_request, response) => void response.writeHead(429, { "retry-after": "50" }).end("{}"),
  );
  const project = createProject(twoFiles());
  const live = await project.run([
    ...SAMPLE,
    "--base-url",
    model.url,
    "--turn-timeout",
    "4s",
    "--record",
  ]);
  expect(live.session).toMatchObject({ verdict: "errored", cause: "upstream" });
  expect((await project.run(REPLAY)).session).toMatchObject({
    verdict: "errored",
    message: live.session.message,
  });
});
