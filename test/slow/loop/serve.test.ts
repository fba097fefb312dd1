import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { type ModelOptions, startModel } from "../../../apps/library/src/test/index.ts";
import { chat, LOOPS, ORPHAN, user } from "../../support/model-clients.ts";
import { createProject, REPO } from "../../support/project.ts";

const STEPS = [{ think: "First this.", run: "echo 1" }, { run: "echo 2" }, { say: "Done." }];
const HEARD = ["echo 1", "echo 2", "Done."];
const SCRIPT = { formatVersion: 1, turns: [{ steps: STEPS }, { steps: [{ say: "Again." }] }] };
const KEY = "the-clients-own-key";

async function started(options?: ModelOptions) {
  const model = await startModel(options);
  onTestFinished(() => model.close().catch(() => undefined));
  return model;
}

const scripted = () => started({ script: join(createProject({ s: SCRIPT }).dir, "s") });

/** As most are: it answers by a rule of its own, with the same ids in every test. */
async function ownMock(answer: (body: string, path: string) => object) {
  const server = createServer(async (request, response) => {
    const reply = answer(await text(request), `${request.url}`);
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const tool = (name: string, ...fields: string[]) => {
  const properties = Object.fromEntries(fields.map((field) => [field, { type: "string" }]));
  return {
    type: "function",
    function: { name, parameters: { type: "object", properties, required: fields } },
  };
};

describe.each(Object.entries(LOOPS))("over %s", (protocol, loop) => {
  test("steps fit the offered tool, and the requests are kept", async () => {
    const model = await started({ steps: STEPS });
    expect(await loop(model.origin, "Go.")).toEqual(HEARD);
    expect(model.requests.map(({ index }) => index)).toEqual([0, 1, 2]);
    expect(model.requests[2]).toMatchObject({ protocol, prompt: "Go." });
    await model.close();
    expect(model.findings).toEqual([]);
  });

  test("each of many conversations plays a script from its start, with no false alarm", async () => {
    const model = await scripted();
    const prompts = Array.from({ length: 12 }, (_, nth) => `Task ${nth % 3}.`);
    const heard = await Promise.all(prompts.map((prompt) => loop(model.origin, prompt)));
    heard.push(await loop(model.origin, "Task 0."));
    expect(heard).toEqual(Array(13).fill(HEARD));
    await model.close();
    expect(model.findings).toEqual([]);
  });

  test("a service gets the client's key, and its recording replays without it or the key", async () => {
    const service = await scripted();
    const cassette = join(createProject().dir, "tape.json");
    const both = (origin: string) =>
      Promise.all(["One.", "Two."].map((prompt) => loop(origin, prompt, { apiKey: KEY })));
    const recorder = await started({ baseUrl: service.origin, cassette, mode: "record" });
    expect(await both(recorder.origin)).toEqual([HEARD, HEARD]);
    await recorder.close();
    await service.close();
    expect(JSON.stringify(service.requests[0].headers)).toContain(KEY);
    const bodiesAt = ({ requests }: typeof service) =>
      requests.map(({ body }) => JSON.stringify(body)).sort();
    expect(bodiesAt(service)).toEqual(bodiesAt(recorder));
    expect(readFileSync(cassette, "utf8")).not.toContain(KEY);

    const player = await started({ cassette });
    expect(await both(player.origin)).toEqual([HEARD, HEARD]);
    await player.close();
    expect([recorder.findings, player.findings]).toEqual([[], []]);
  });
});

test("a list of steps is used in order of arrival, and its last answers the rest", async () => {
  const { url } = await started({
    steps: [{ refuse: { status: 429, message: "Wait." } }, { say: "A" }, { say: "B" }],
  });
  const replies = [];
  for (let nth = 0; nth < 4; nth++) replies.push(await chat(url, [user("Go.")]));
  expect(replies.map(({ status, message }) => message?.content ?? status)).toEqual([
    429,
    "A",
    "B",
    "B",
  ]);
});

test("a script's next turn begins when the user speaks again", async () => {
  const turns = ["A", "B"].map((say) => ({ steps: [{ say }] }));
  const { url } = await started({ script: join(createProject({ s: { turns } }).dir, "s") });
  const first = await chat(url, [user("Go.")]);
  expect((await chat(url, [user("Other.")])).message.content).toBe("A");
  expect((await chat(url, [user("Go."), first.message, user("More.")])).message.content).toBe("B");
});

test("a function answers each request, and its failure ends no other conversation", async () => {
  const model = await started({
    async steps({ prompt }) {
      if (prompt === "Throw.") throw new Error("Not expected.");
      return prompt === "Hang." ? new Promise(() => undefined) : { say: prompt.toUpperCase() };
    },
  });
  const hung = chat(model.url, [user("Hang.")]).catch(() => "dropped");
  expect((await chat(model.url, [user("Throw.")])).status).toBe(400);
  expect((await chat(model.url, [user("echo")])).message.content).toBe("ECHO");
  await expect(model.close()).rejects.toThrow("Not expected.");
  expect(await hung).toBe("dropped");
});

test("a verb takes a tool whose name and arguments agree, or one that it is told of", async () => {
  const callFor = async (tools: object[], options: ModelOptions = {}) => {
    const model = await started({ steps: [{ read: "a.txt" }], ...options });
    const { message, json } = await chat(model.url, [user("Go.")], { tools });
    return message?.tool_calls[0].function ?? json.error.message;
  };
  const remove = tool("remove_file", "path");
  expect(await callFor([remove, tool("fs_read", "filename")])).toEqual({
    name: "fs_read",
    arguments: '{"filename":"a.txt"}',
  });
  expect(await callFor([remove, tool("terminal", "cmd")])).toMatchObject({ name: "terminal" });
  expect(await callFor([remove])).toContain("no offered tool is known to");
  const tools = { peek: { kind: "read", path: "where" } };
  expect(await callFor([tool("peek", "where")], { tools })).toMatchObject({ name: "peek" });
});

test("a flawed request is refused, and is a finding in each conversation that sends it", async () => {
  const model = await started();
  expect((await chat(model.url, [user("Fine.")])).status).toBe(200);
  for (const _ of [1, 2]) expect((await chat(model.url, ORPHAN)).status).toBe(400);
  const finding = { rule: "result-orphaned", severity: "error" };
  expect(model.findings).toMatchObject([1, 2].map((exchange) => ({ ...finding, exchange })));
});

test("a body that is no JSON is a finding", async () => {
  const model = await started();
  const response = await fetch(`${model.url}/messages`, { method: "POST", body: '{"a":NaN}' });
  expect(response.status).toBe(400);
  expect(model.findings).toMatchObject([{ rule: "request-malformed", severity: "error" }]);
});

test("the one conversation among many that drops its signed reasoning is found", async () => {
  const model = await started({ baseUrl: (await scripted()).url });
  const options = [{}, {}, { dropsReasoning: true }, {}];
  await Promise.all(options.map((one) => LOOPS.messages(model.origin, "Go.", one)));
  expect(model.findings).toMatchObject([{ rule: "reasoning-lost", severity: "error" }]);
});

test("a mock that gives every test the same ids raises no false alarm", async () => {
  const call = { type: "tool_use", id: "toolu_1", name: "run", input: {} };
  const thought = { type: "thinking", thinking: "Hm.", signature: "c2VhbA==" };
  const contents = [[call], [thought, call]];
  const mock = await ownMock(() => ({
    type: "message",
    role: "assistant",
    stop_reason: "tool_use",
    content: contents.shift() ?? [],
  }));
  const model = await started({ baseUrl: mock });
  const post = async (...messages: object[]) => {
    const body = JSON.stringify({
      model: "m",
      max_tokens: 2048,
      thinking: { type: "enabled", budget_tokens: 1024 },
      messages,
    });
    return JSON.parse(await (await fetch(`${model.url}/messages`, { method: "POST", body })).text())
      .content;
  };
  const replies = [await post(user("Go.")), await post(user("Go."))];
  const result = {
    role: "user",
    content: [{ type: "tool_result", tool_use_id: call.id, content: "ran" }],
  };
  for (const content of replies) await post(user("Go."), { role: "assistant", content }, result);
  await model.close();
  expect([model.requests.length, model.findings]).toEqual([4, []]);
});

test("a mock answers all that it is sent, also what a provider would refuse", async () => {
  const mock = await ownMock((body, path) => ({
    path,
    body,
    choices: [{ message: { content: "Mine." } }],
  }));
  const model = await started({ baseUrl: `${mock}/v1` });
  expect((await chat(model.url, ORPHAN)).message.content).toBe("Mine.");
  expect(model.findings).toMatchObject([{ rule: "result-orphaned" }]);
  const embedded = await fetch(`${model.url}/embeddings?a=1`, { method: "POST", body: "words" });
  expect(await embedded.json()).toMatchObject({ path: "/v1/embeddings?a=1", body: "words" });
  expect(await (await fetch(`${model.origin}/reset`)).json()).toMatchObject({ path: "/reset" });
});

test("a replay fails when it leaves its cassette, and when it does not finish it", async () => {
  const cassette = join(createProject().dir, "tape.json");
  const recorder = await started({ steps: STEPS, cassette, mode: "record" });
  await LOOPS.chat_completion(recorder.origin, "Go.");
  await recorder.close();
  const recorded = readFileSync(cassette, "utf8");

  const strayed = await started({ cassette });
  await expect(LOOPS.chat_completion(strayed.origin, "Something else.")).rejects.toThrow(
    "Diverged",
  );
  await expect(strayed.close()).rejects.toThrow("Diverged");
  await expect((await started({ cassette })).close()).rejects.toThrow(
    "3 recorded exchanges unused",
  );
  const idle = await started({ steps: STEPS, cassette, mode: "record" });
  await expect(idle.close()).rejects.toThrow("was not written");
  expect(readFileSync(cassette, "utf8")).toBe(recorded);
});

test("only a whole recording replaces a cassette, and a script never replaces live replies", async () => {
  const cassette = join(createProject().dir, "tape.json");
  const live = { baseUrl: (await started()).url };
  const warn = vi.spyOn(console, "warn").mockImplementation(() => undefined);
  onTestFinished(() => warn.mockRestore());
  async function stored(options: ModelOptions, ...prompts: string[]): Promise<string> {
    const model = await started({ cassette, ...options });
    for (const prompt of prompts) await chat(model.url, [user(prompt)]);
    await model.close();
    return readFileSync(cassette, "utf8");
  }
  const first = await stored({ ...live, mode: "live" }, "One.", "Two.");
  expect(await stored({ ...live, mode: "live" }, "Three.", "Four.")).toBe(first);
  expect(await stored({ mode: "scripted" }, "Three.", "Four.")).toBe(first);
  expect(await stored({ ...live, mode: "record" }, "One.")).toBe(first);
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("after 1 of its 2 answers"));
  await expect(stored({ steps: STEPS, mode: "record" })).rejects.toThrow("a script would replace");
  expect(await stored({ ...live, mode: "record" }, "Three.", "Four.")).toContain("Four.");
});

test.each([
  ["drops a finished call", false, ["history-lost"]],
  ["has its calls summed up", true, []],
])("an agent that %s in the middle of a turn", async (_what, asksForSummary, rules) => {
  const model = await started({ steps: STEPS });
  const tools = [tool("terminal", "cmd")];
  async function step(...messages: object[]): Promise<object[]> {
    const { message } = await chat(model.url, [user("Go."), ...messages], { tools });
    const results = (message.tool_calls ?? []).map(({ id }) => ({
      role: "tool",
      tool_call_id: id,
      content: "ran",
    }));
    return [message, ...results];
  }
  const second = await step(...(await step()));
  const summary = asksForSummary ? [(await chat(model.url, [user("Sum up.")])).message] : [];
  await step(...summary, ...second);
  await model.close();
  expect(model.findings.map(({ rule }) => rule)).toEqual(rules);
});

test.each([
  [{ step: [] }, 'has no field "step"'],
  [{ steps: [{ sya: "Hi." }] }, 'steps.0 has no field "sya"'],
  [{ steps: [] }, "at least 1 item"],
  [{ mode: "replay" }, "needs a cassette"],
  [{ cassette: "none.json" }, "There is no cassette"],
  [{ baseUrl: "localhost:80" }, "not an http or https URL"],
  [{ steps: STEPS, baseUrl: "http://127.0.0.1:1" }, 'Choose one with "mode"'],
  [{ steps: STEPS, mode: "record", cassette: join(REPO, "package.json") }, "is no cassette"],
])("%j is refused", async (options, message) => {
  await expect(startModel(options as ModelOptions)).rejects.toMatchObject({
    name: "InputError",
    message: expect.stringContaining(message),
  });
});

test("importing startModel loads nothing of the engine or the sandbox", () => {
  const files = new Set([join(REPO, "dist/test.js")]);
  let code = "";
  for (const file of files) {
    const source = readFileSync(file, "utf8");
    for (const [, path] of source.matchAll(/^import .*"(\..*)";$/gm))
      files.add(join(dirname(file), path));
    code += source;
  }
  expect(code).toContain("// packages/fixtures/src/gateway/server.ts");
  expect(
    code.match(/^\/\/ (apps\/daemon|packages\/(sandbox|core\/src\/(session|run)))\/.*/gm),
  ).toBeNull();
});

describe("serve", () => {
  const CLIENT = `const [messages, code] = process.argv.slice(2);
    const body = JSON.stringify({ model: "m", messages: JSON.parse(messages) });
    const headers = { authorization: "Bearer " + process.env.OPENAI_API_KEY };
    const reply = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", headers, body });
    process.stdout.write(process.env.OPENAI_API_KEY + " " + reply.status);
    process.exitCode = Number(code);`;
  const client = (messages: object[], code = 0) => [
    "--",
    "node",
    "client.mjs",
    JSON.stringify(messages),
    `${code}`,
  ];
  const env = { OPENAI_API_KEY: KEY };

  test("gives the command's code, or 1 for an error finding", async () => {
    const project = createProject({ "client.mjs": CLIENT });
    const fine = await project.cli(["serve", ...client([user("Go.")], 7)], { env });
    expect(fine).toMatchObject({ code: 7, stdout: "dummy 200" });
    const flawed = await project.cli(["serve", "--json", ...client(ORPHAN)]);
    expect(flawed.code).toBe(1);
    expect(flawed.stderr).toContain("error: result-orphaned, in request 0");
    const last = JSON.parse(`${flawed.stdout.trimEnd().split("\n").at(-1)}`);
    expect(last.findings).toMatchObject([{ rule: "result-orphaned" }]);
    const silent = await project.cli(["serve", "--", "true"]);
    expect([silent.code, silent.stderr]).toEqual([
      0,
      expect.stringContaining("nothing was checked"),
    ]);
    expect(await project.cli(["serve", "--", "no-such-program"])).toMatchObject({ code: 2 });
  });

  test("records a command that passes, with the shell's key, and replays it", async () => {
    const project = createProject({ "client.mjs": CLIENT });
    const { url } = await started();
    const serve = (...args: string[]) =>
      project.cli(["serve", "--base-url", url, "--cassette", "tape.json", ...args], { env });
    expect((await serve("--record", ...client([user("Go.")], 3))).code).toBe(3);
    expect(existsSync(join(project.dir, "tape.json"))).toBe(false);
    expect(await serve("--record", ...client([user("Go.")]))).toMatchObject({
      code: 0,
      stdout: `${KEY} 200`,
    });
    expect(await serve(...client([user("Go.")]))).toMatchObject({
      code: 0,
      stdout: "dummy 200",
    });
    expect(await serve(...client([user("Stray.")]))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Diverged"),
    });
  });

  test.each([
    ['process.on("SIGTERM", () => process.exit(9))', 9],
    ["", 143],
  ])("passes a signal on to `%s`", async (handler, code) => {
    const program = `${handler}; console.log("up"); setTimeout(() => {}, 60000)`;
    const { child, output, done } = createProject().start(["serve", "--", "node", "-e", program]);
    await vi.waitFor(() => expect(output.stdout).toContain("up"), 30_000);
    child.kill("SIGTERM");
    expect((await done).code).toBe(code);
  });

  test("without a command, prints its address and serves until it is stopped", async () => {
    const project = createProject({ "script.yaml": SCRIPT });
    const { child, output, done } = project.start(["serve", "--script", "script.yaml"]);
    await vi.waitFor(
      () => expect(output.stdout).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/v1\n/),
      30_000,
    );
    const { origin, port } = new URL(output.stdout);
    expect(await LOOPS.gemini(origin, "Go.")).toEqual(HEARD);
    expect(await project.cli(["serve", "--port", port])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("is in use"),
    });
    child.kill("SIGINT");
    expect(await done).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("Model requests: 3. Findings: 0."),
    });
  });
});
