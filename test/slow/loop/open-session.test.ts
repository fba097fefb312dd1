import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { run } from "../../../dist/index.js";
import { InputError, matchers, openSession, SessionError } from "../../../dist/test.js";
import { processesMentioning, uniqueSleep } from "../../support/processes.ts";
import { createProject, REPO } from "../../support/project.ts";
import { serve } from "../../support/upstream.ts";

expect.extend(matchers);
afterEach(() => void vi.useRealTimers().unstubAllEnvs());

const STEERED = join(REPO, "test/support/steered");
const DONE = { steps: [{ say: "Done." }] };
const WRITE = { steps: [{ write: { path: "a.txt", content: "a\n" } }, { say: "Written." }] };
const SLOW = { steps: [{ run: "touch started; sleep 600" }, { say: "Done." }] };

/** A project whose state folder this process's sessions use. */
function workIn(files = {}) {
  const project = createProject(files);
  vi.stubEnv("DHELIX_E2E_HOME", project.state);
  return { ...project, path: (name: string) => join(project.dir, name) };
}

async function open(options = {}) {
  const session = await openSession({ agent: "reference", ...options });
  onTestFinished(() => session.close().catch(() => undefined));
  return session;
}

/** An agent in a few lines. `body` runs for each `prompt`, and may `await ask(prompt)`. */
function agentFile(protocol: string, body: string) {
  const ask = `const ask = async (content) => {
    const headers = { authorization: "Bearer " + process.env.KEY, "content-type": "application/json" };
    const tools = [{ type: "function", function: { name: "bash_exec", parameters: { type: "object", properties: { command: { type: "string" } } } } }];
    const body = JSON.stringify({ model: "m", tools, messages: [{ role: "user", content }] });
    const reply = await fetch(process.env.URL + "/v1/chat/completions", { method: "POST", headers, body });
    return (await reply.json()).choices[0].message.content;
  };`;
  const isPlain = protocol === "text";
  const loop = isPlain
    ? `const prompt = process.argv[2]; ${body}`
    : `for await (const line of (await import("node:readline")).createInterface(process.stdin)) { const { prompt } = JSON.parse(line); ${body} }`;
  const command = ["node", "{dir}/main.mjs", ...(isPlain ? ["{prompt}"] : [])];
  const env = { URL: "{gateway}", KEY: "{token}" };
  const file = { id: "own", command, protocol, env, calibrate: false, keepsHistory: false };
  return {
    "own/main.mjs": `${ask}\n${loop}`,
    "own/agent.yaml": file,
  };
}

test("a turn tells what happened, under fake timers, and the run can be graded again", async () => {
  const project = workIn();
  vi.useFakeTimers();
  const session = await open();
  const turn = await session.send("Write a.txt.", {
    ...WRITE,
    faults: [{ type: "rate_limit", retryAfter: "10ms" }],
  });
  expect(turn).toMatchObject({ index: 0, reply: "Written.", interrupted: false });
  expect(turn.requests.map(({ items }) => items.at(-1).kind)).toEqual([
    "user",
    "user",
    "tool_result",
  ]);
  expect(turn).toHaveCalledTool("write", { path: expect.stringMatching(/a\.txt$/) });
  expect(turn).not.toHaveCalledTool("write", { path: "b.txt" });
  expect(turn).toHaveChangedFile("a.txt", "created");
  expect(turn).toHaveNoFindings();
  expect(() => expect(turn).toHaveCalledTool("run")).toThrow(
    /called file_write .*\n.*created a.txt/,
  );
  expect(() => expect(Promise.resolve(turn)).not.toHaveCalledTool("run")).toThrow("await it");
  expect(() => expect(turn).not.toHaveCalledTool(/write/)).toThrow("must be text");
  expect(() => expect(turn).not.toHaveChangedFile("a.txt", "create")).toThrow("one of created");
  expect(() => expect(turn).not.toHaveChangedFile("/workspace/a.txt")).toThrow("relative");
  expect(() => expect({ url: "", requests: [], findings: [] }).toHaveNoFindings()).toThrow(
    "no request",
  );
  await Promise.all([
    session.check({ type: "file_exists", path: "a.txt" }),
    session.check({ type: "command", run: "test -s a.txt" }),
  ]);
  const report = await session.close();
  vi.useRealTimers();
  expect(report).toHavePassed();
  expect(report.sessions[0].turns[0].checks).toHaveLength(2);
  await expect(session.readFile("a.txt")).rejects.toThrow("closed");
  expect(await project.cli(["regrade", session.runId])).toMatchObject({ code: 0 });
});

test("a file goes in and comes out as its exact bytes", async () => {
  workIn();
  const bytes = Buffer.from("caf\xe9\r\n", "latin1");
  const session = await open({ files: { "old.txt": bytes, "new.txt": "plain\r\n" } });
  await session.send("Write a.txt.", WRITE);
  expect(await session.readBytes("old.txt")).toEqual(bytes);
  expect(await session.readFile("new.txt")).toBe("plain\n");
  await session.close();
});

test("a failure rejects once, with its evidence, and fails the run", async () => {
  workIn();
  const session = await open({ checks: [{ type: "file_exists", path: "last.txt" }] });
  await session.send("Write a.txt.", WRITE);
  const failure = await session
    .check({ type: "command", run: "echo the output; exit 3" })
    .catch((error) => error);
  expect(failure).toBeInstanceOf(SessionError);
  expect(failure.message).toMatch(/the output.*replied: Written.*dhelix-e2e view \d/s);
  expect(failure.stack).toContain("open-session.test.ts");
  await expect(session.readFile("b.txt")).rejects.toThrow("It has a.txt.");
  const checks = [{ type: "response_contains", all: ["Hello"] }];
  await expect(session.send("Greet me.", { ...DONE, checks })).rejects.toThrow('expected "Hello"');
  await expect(session.close()).rejects.toThrow("file_exists at the end failed");
});

test("bad input is refused with its fix, and the session goes on", async () => {
  const project = workIn();
  const refusals = [
    [{ file: {} }, 'Did you mean "files"?'],
    [{ mode: "replay" }, "needs a cassette"],
    [{ cassette: project.path("none.json") }, "DHELIX_E2E_RECORD=1"],
    [{ mode: "record", cassette: join(REPO, "package.json") }, "is no cassette"],
    [{ files: { "../a": "" } }, "relative path"],
  ] as const;
  for (const [options, fix] of refusals) await expect(open(options)).rejects.toThrow(fix);
  const session = await open();
  await expect(session.check({ type: "reply_given" })).rejects.toThrow("Send a prompt first");
  await expect(session.send("Go.")).rejects.toThrow(InputError);
  await expect(session.send("Go.", { steps: [{ sya: "Hi." }] })).rejects.toThrow(
    /^send: steps.0 .*"say"/,
  );
  await expect(session.send("Go.", { ...DONE, permission: "deny" })).rejects.toThrow(
    "default answer",
  );
  await expect(session.send({ ...DONE, keys: ["enter"] })).rejects.toThrow("terminal");
  await expect(session.interrupt()).rejects.toThrow("no turn is running");
  expect(await session.send("Go.", DONE)).toMatchObject({ index: 0 });
  await expect(session.check({ type: "file_exist" })).rejects.toThrow('"file_exists"');
  expect(await session.close()).toHavePassed();
});

test("final checks fail a session that took no turn", async () => {
  workIn();
  const session = await open({ checks: [{ type: "file_exists", path: "never.txt" }] });
  await expect(session.close()).rejects.toThrow(SessionError);
});

test("a recording replays, and neither leftovers nor another prompt pass", async () => {
  const cassette = workIn().path("cassettes/two.json");
  // It has the shape of a secret, and is the test's own data.
  const prompts = [`Write sk-proj-${"a1B2".repeat(12)} down.`, "Thanks."];
  const warnings: string[] = [];
  async function play(mode: string, sent: string[], how = {}) {
    const session = await open({ mode, cassette, onWarning: (one) => warnings.push(one) });
    for (const prompt of sent) await session.send(prompt, how);
    return session.close();
  }
  await play("record", prompts, WRITE);
  // As a test that throws after its first turn.
  await play("record", prompts.slice(0, 1), WRITE);
  expect(warnings).toContainEqual(expect.stringContaining("after 1 of its 2 turns"));
  const [whole, ...others] = await Promise.allSettled([
    play("replay", prompts),
    play("replay", prompts.slice(0, 1)),
    play("replay", []),
    play("replay", ["Another."]),
  ]);
  expect(whole.value.sessions).toMatchObject([{ verdict: "passed", mode: "replay" }]);
  expect(others.map(({ reason }) => reason?.message)).toEqual(
    ["2 recorded exchanges unused", "4 recorded exchanges unused", "the prompt differs"].map(
      (part) => expect.stringContaining(part),
    ),
  );
});

test("a live session records, and a script does not replace what was paid for", async () => {
  const project = workIn();
  const message = { role: "assistant", content: "From the service." };
  const origin = await serve((_request, response) => {
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message, finish_reason: "stop" }] }));
  });
  vi.stubEnv("OPENAI_API_KEY", "dummy-key-of-the-test");
  const options = { cassette: project.path("live.json"), baseUrl: `${origin}/v1`, model: "small" };
  const replies = [];
  for (const mode of ["live", "scripted", "replay"]) {
    const session = await open({ ...options, mode });
    replies.push((await session.send("Hello.", DONE)).reply);
    await session.close();
  }
  expect(replies).toEqual(["From the service.", "Done.", "From the service."]);
  await expect(open({ cassette: options.cassette, mode: "record" })).rejects.toThrow(
    "a script would replace",
  );
  expect(project.read("live.json")).not.toContain("dummy-key");
});

test("the test interrupts, answers and restarts the agent", async () => {
  workIn();
  const session = await open({ permission: "allow" });
  const running = session.send("Work.", SLOW);
  await expect(session.send("More.", DONE)).rejects.toThrow("still running");
  await expect.poll(() => session.exists("started"), { timeout: 60_000 }).toBe(true);
  await session.interrupt();
  expect(await running).toMatchObject({ interrupted: true, permissions: [{ allowed: true }] });
  const denied = await session.send("Write.", { ...WRITE, permission: async () => false });
  expect(denied).toMatchObject({ changes: [], permissions: [{ allowed: false }] });
  const broken = { ...WRITE, permission: () => Promise.reject(new Error("Mine.")) };
  await expect(session.send("Write again.", broken)).rejects.toThrow("Mine.");
  await session.send("Go on.", { ...DONE, restart: "kill", checks: [{ type: "history_intact" }] });
  const unmet = session.send("Rest.", { ...DONE, interrupt: { during: "tool", once: "never" } });
  await expect(unmet).rejects.toThrow("ended before the user could interrupt");
});

test("a script that is not used up fails the turn of an agent with a process for each", async () => {
  const project = workIn(agentFile("text", "console.log(await ask(prompt));"));
  const session = await open({ agent: project.path("own/agent.yaml") });
  expect(await session.send("Hello.", DONE)).toMatchObject({ reply: "Done." });
  await expect(session.send("Work.", SLOW)).rejects.toThrow(
    "1 of the script's replies still to come",
  );
  await expect(session.send("Again.", DONE)).rejects.toThrow("still to come");
  expect(await session.close()).not.toHavePassed();
});

test("an agent that dies after its last turn fails the close", async () => {
  const body = `console.log(JSON.stringify({ type: "result", text: await ask(prompt), sessionId: "a" }));
    const { existsSync } = await import("node:fs");
    setInterval(() => existsSync("die") && process.exit(7), 10);`;
  const project = workIn(agentFile("dhelix-json", body));
  const session = await open({ agent: project.path("own/agent.yaml") });
  await session.send("Hello.", DONE);
  writeFileSync(join(session.workspace, "die"), "");
  await expect
    .poll(() => processesMentioning(project.path("own")), { timeout: 60_000 })
    .toEqual([]);
  await session.check({ type: "command", run: "test -e die" });
  await expect(session.close()).rejects.toThrow(/Between turns, .* 7/);
});

test("a terminal agent takes keys, and shows its screen", async () => {
  const permission = { prompt: "allow .*\\?", allow: ["y"], deny: ["n"] };
  const command = ["node", join(STEERED, "screen.mjs")];
  const terminal = { ready: "^\\[ready\\]$", permission };
  const file = { id: "screen", command, readable: [STEERED], protocol: "terminal", terminal };
  const project = workIn({ "own/screen.yaml": { ...file, calibrate: false } });
  const session = await open({ agent: project.path("own/screen.yaml") });
  const turn = await session.send({ ...DONE, keys: [{ type: "Hello." }, "enter"] });
  expect(turn.screen).toContain("Done.");
  expect(await session.close()).toHavePassed();
});

test("a program that forgets close ends, and its session is cancelled with its processes", async () => {
  const mark = uniqueSleep();
  const project = workIn({
    "main.mjs": `import { openSession } from "${pathToFileURL(join(REPO, "dist/test.js"))}";
      const session = await openSession({ agent: "reference" });
      await session.send("Serve.", { steps: [{ run: "${mark} >/dev/null 2>&1 &" }, { say: "Done." }] });`,
  });
  const options = { cwd: project.dir, env: project.env };
  const { stderr } = await promisify(execFile)(process.execPath, ["main.mjs"], options);
  expect(stderr).toContain("did not close its session");
  expect(processesMentioning(mark)).toEqual([]);
  expect(
    JSON.parse((await project.cli(["report", "last", "--format", "json"])).stdout).verdict,
  ).toBe("cancelled");
});

test("close and a signal cancel a turn that is running", async () => {
  workIn();
  const stopper = new AbortController();
  const sessions = await Promise.all([open(), open({ signal: stopper.signal })]);
  const turns = Promise.allSettled(sessions.map((session) => session.send("Work.", SLOW)));
  await expect.poll(() => sessions[1].exists("started"), { timeout: 60_000 }).toBe(true);
  stopper.abort();
  expect(await sessions[0].close()).toMatchObject({ verdict: "cancelled" });
  for (const { reason } of await turns) expect(reason.message).toContain("cancelled");
});

test("run takes a suite as an object, and the matcher shows why it failed", async () => {
  workIn();
  const checks = [{ type: "file_contains", path: "a.txt", substring: "b" }];
  const suite = { id: "mine", turns: [{ prompt: "Write.", ...WRITE, checks }] };
  const options = { agents: ["reference"], mode: "scripted" };
  const report = await run({ ...options, suites: [suite] });
  expect(() => expect(report).toHavePassed()).toThrow(
    /mine with reference: failed\n.*file_contains after turn 0/,
  );
  await expect(run({ ...options, suites: [{ id: "mine" }] })).rejects.toThrow(
    "suite: turns is missing",
  );
  await expect(run({ ...options, suites: [suite, { ...suite, checks }] })).rejects.toThrow(
    "Two suites",
  );
});

test("the example for dhelix records and replays with the reference agent", async () => {
  const project = createProject();
  const args = ["--test", "--test-reporter=tap", join(REPO, "examples/tests/dhelix.test.mjs")];
  for (const MODE of ["scripted", "replay"]) {
    const options = { cwd: project.dir, env: { ...project.env, MODE, AGENT: "reference" } };
    expect((await promisify(execFile)(process.execPath, args, options)).stdout).toContain(
      "# pass 1",
    );
  }
});
