// Uses the built package by its own name, as its users do.
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { withCassette } from "dhelix-e2e/nock";
import OpenAI from "openai";
import { expect, test } from "vitest";
import { callTool, say, startModel } from "../support/model.ts";
import { createProject } from "../support/project.ts";

const KEY = "key-that-must-not-be-stored";
const clientFor = ({ url }, maxRetries = 0) =>
  new OpenAI({ baseURL: url, apiKey: KEY, maxRetries });
const ask = async (client: OpenAI, content: string) =>
  (await client.chat.completions.create({ model: "m", messages: [{ role: "user", content }] }))
    .choices[0].message.content;
const recording = (path: string, more = {}) => ({ path, mode: "record", ...more }) as const;
const cassetteIn = () => join(createProject().dir, "cassette.json");

test("a tool loop on the openai SDK replays in another workspace, with no request to the model", async () => {
  const first = createProject().dir;
  const second = createProject({}, { name: "다른 폴더" }).dir;
  const model = await startModel(({ body }) =>
    body.messages.length === 2
      ? callTool("write", { path: join(first, "a.txt") })
      : say(`Done, with ${KEY}.`),
  );
  const client = clientFor(model);
  async function loop(workspace: string, rule = "Be brief.") {
    const messages = [
      { role: "system", content: `${rule}\nWork in ${workspace}` },
      { role: "user", content: "Write a.txt." },
    ];
    for (;;) {
      const { message } = (await client.chat.completions.create({ model: "m", messages }))
        .choices[0];
      if (!message.tool_calls) return message.content;
      const [{ id, function: call }] = message.tool_calls;
      writeFileSync(JSON.parse(call.arguments).path, "a");
      messages.push(message, {
        role: "tool",
        tool_call_id: id,
        content: `Took ${Math.random()}ms`,
      });
    }
  }
  const path = cassetteIn();
  await withCassette(recording(path, { workspace: first }), () => loop(first));
  expect(model.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect(readFileSync(path, "utf8")).not.toContain(KEY);

  expect(
    await withCassette({ path, workspace: second, strict: true }, () => loop(second)),
  ).toContain("Done");
  expect(readFileSync(join(second, "a.txt"), "utf8")).toBe("a");
  const drift = [];
  await withCassette({ path, workspace: second, onDrift: (one) => drift.push(one) }, () =>
    loop(second, "Be kind."),
  );
  expect(drift).toMatchObject([{ field: "system prompt", diff: "- Be brief.\n+ Be kind." }]);
  expect(model.requests).toHaveLength(2);
});

test("a divergence or an unused exchange fails the test, even one that swallows errors", async () => {
  const client = clientFor(await startModel(() => say("Hi.")), 2);
  const path = cassetteIn();
  await expect(withCassette(path, () => ask(client, "Hello."))).rejects.toThrow(
    "DHELIX_E2E_RECORD=1",
  );
  await withCassette(recording(path), () => ask(client, "Wait 30s."));
  await expect(
    withCassette(path, () => ask(client, "Wait 60s.").catch(() => "fine")),
  ).rejects.toThrow("- Wait 30s.\n+ Wait 60s.");
  await expect(withCassette(path, () => "nothing")).rejects.toThrow("1 recorded exchange unused");

  const before = readFileSync(path, "utf8");
  const failing = () => ask(client, "Other.").then(() => Promise.reject(new Error("assertion")));
  await expect(withCassette(recording(path), failing)).rejects.toThrow("assertion");
  expect(readFileSync(path, "utf8")).toBe(before);
});

test("a changed id in a prompt diverges, unless a rule says that it varies", async () => {
  const client = clientFor(await startModel(() => say("Hi.")));
  const path = cassetteIn();
  await withCassette(recording(path), () => ask(client, "Close task id 1234."));
  await expect(withCassette(path, () => ask(client, "Close task id 9999."))).rejects.toThrow(
    "+ Close task id 9999.",
  );
  expect(
    await withCassette({ path, volatile: [/id \d+/] }, () => ask(client, "Close task id 9999.")),
  ).toBe("Hi.");
});

test("concurrent tests that share a client and a prompt each get their own cassette", async () => {
  let count = 0;
  const model = await startModel(() => say(`reply ${count++}`));
  const client = clientFor(model);
  const viaHttp = () =>
    new Promise((resolve, reject) => {
      const headers = { "content-type": "application/json", "content-encoding": "gzip" };
      request(`${model.url}/chat/completions`, { method: "POST", headers }, (response) =>
        resolve(json(response)),
      )
        .on("error", reject)
        .end(
          gzipSync(JSON.stringify({ model: "m", messages: [{ role: "user", content: "Same." }] })),
        );
    });
  const work = async () => [
    await ask(client, "Same."),
    (await viaHttp()).choices[0].message.content,
  ];
  const paths = Array.from({ length: 5 }, cassetteIn);
  const recorded = await Promise.all(paths.map((path) => withCassette(recording(path), work)));
  expect(new Set(recorded.flat()).size).toBe(10);
  expect(await Promise.all(paths.toReversed().map((path) => withCassette(path, work)))).toEqual(
    recorded.toReversed(),
  );
});

test("streams, retries and cuts replay as they were", async () => {
  const chunk = (content: string, finish = null) =>
    `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content }, finish_reason: finish }] })}\n\n`;
  let count = 0;
  const model = await startModel((_request, response) => {
    if (++count === 1) return void response.writeHead(429, { "retry-after-ms": "1" }).end("{}");
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (count === 2) response.end(`${chunk("한")}${chunk("글", "stop")}data: [DONE]\n\n`);
    else response.write(chunk("half"), () => response.destroy());
  });
  async function streamed(content: string) {
    const stream = await clientFor(model, 1).chat.completions.create({
      model: "m",
      stream: true,
      messages: [{ role: "user", content }],
    });
    let text = "";
    for await (const part of stream) text += part.choices[0].delta.content ?? "";
    return text;
  }
  const work = async () => [await streamed("One."), await streamed("Two.").catch(() => "cut")];
  const path = cassetteIn();
  expect(await withCassette(recording(path), work)).toEqual(["한글", "cut"]);
  expect(await withCassette(path, work)).toEqual(["한글", "cut"]);
  expect(count).toBe(3);
});

test("in replay nothing reaches a server, unless its host is allowed; outside a cassette all does", async () => {
  const model = await startModel(() => say("Hi."));
  const other = () => fetch(`${model.url}/other`, { method: "POST", body: '{"model":"x"}' });
  const path = cassetteIn();
  await withCassette(recording(path), () => ask(clientFor(model), "Hello."));
  await (await other()).text();
  expect(await ask(clientFor(model), "Live.")).toBe("Hi.");

  await withCassette(path, async () => {
    await ask(clientFor(model), "Hello.");
    await expect(other()).rejects.toThrow("refused a connection to 127.0.0.1");
    const error = await new Promise((resolve) =>
      connect(Number(new URL(model.url).port), "127.0.0.1").on("error", resolve),
    );
    expect(error.message).toContain("refused a connection");
  });
  expect(model.requests).toHaveLength(3);
  await withCassette({ path, allowHosts: ["127.0.0.1"] }, () =>
    Promise.all([ask(clientFor(model), "Hello."), other()]),
  );
  expect(model.requests).toHaveLength(4);
});
