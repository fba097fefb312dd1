import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import Ajv from "ajv";
import { expect, onTestFinished, test } from "vitest";
import { said } from "../support/gateway.ts";
import { callTool, say, startModel } from "../support/model.ts";
import { createProject, REPO, SAMPLE, SCRIPTED, scriptedSuite } from "../support/project.ts";
import { startUpstream } from "../support/upstream.ts";

const greeting = scriptedSuite([
  {
    steps: [{ write: { path: "hello.txt", content: "hello\n" } }, { say: "I wrote it." }],
    checks: [{ type: "file_contains", path: "hello.txt", substring: "hello" }],
  },
]);

const writer = (content: string) =>
  startModel(({ body }) =>
    body.messages.at(-1).role === "user"
      ? callTool("file_write", { path: "hello.txt", content })
      : say("Done."),
  );

const jsonLines = (text: string) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const sidecarOf = ({ dir }) => jsonLines(readFileSync(join(dir, "sidecar.jsonl"), "utf8"));

const validate = new Ajv().compile(
  JSON.parse(readFileSync(join(REPO, "schemas/report.schema.json"), "utf8")),
);
const schemaErrors = (report) => (validate(report) ? [] : validate.errors);

async function startCollector({ answers = true } = {}) {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push({ url: request.url, headers: request.headers, body: await buffer(request) });
    if (answers) response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}` };
  const spans = () =>
    posts.flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans);
  return { env, posts, spans };
}

/** Each span as the names on the way down to it. */
function lineage(spans) {
  const pathOf = (span) =>
    span.parentSpanId
      ? `${pathOf(spans.find(({ spanId }) => spanId === span.parentSpanId))} > ${span.name}`
      : span.name;
  return [...new Set(spans.map(pathOf))].sort();
}

const treeOf = (model: string) => [
  "run",
  "run > session sample",
  "run > session sample > invoke_agent reference",
  `run > session sample > invoke_agent reference > chat ${model}`,
  "run > session sample > invoke_agent reference > execute_tool file_write",
];

test("a live run gives every format, a sidecar and one tree of spans", async () => {
  const model = await writer("hello");
  const collector = await startCollector();
  const project = createProject(greeting);
  const { report, session } = await project.run(
    [...SAMPLE, "--base-url", model.url, "--model", "m", "--price", "m=10/100", "--out", "out"],
    {
      env: {
        ...collector.env,
        OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
        OTEL_EXPORTER_OTLP_HEADERS: "x-team=a",
      },
    },
  );
  expect(schemaErrors(report)).toEqual([]);
  expect(schemaErrors({ ...report, sessions: [{ ...session, verdict: "fine" }] })).not.toEqual([]);
  expect(report.usage).toMatchObject({ inputTokens: 200, outputTokens: 20, costUsd: 0.004 });
  expect(project.read("out/report.md")).toContain("- Replies from: the live model m");
  expect(project.read("out/junit.xml")).toContain('tests="2" failures="0" errors="0"');

  const atif = await project.cli(["report", "last", "--format", "atif", "--session", "1"]);
  expect(atif.stdout).toBe(project.read("out/trajectories.jsonl"));
  expect(JSON.parse(atif.stdout).steps).toMatchObject([
    { step_id: 1, source: "user", message: "Do step 0." },
    {
      step_id: 2,
      tool_calls: [
        {
          tool_call_id: "call_file_write",
          function_name: "file_write",
          arguments: { path: "hello.txt" },
        },
      ],
      observation: { results: [{ source_call_id: "call_file_write" }] },
      metrics: { prompt_tokens: 100, completion_tokens: 10, cost_usd: 0.002 },
    },
    { step_id: 3, source: "agent", message: "Done." },
  ]);

  const sidecar = sidecarOf(session);
  for (const line of sidecar) {
    expect(Object.keys(line)).toEqual(["ts", "suite", "phase", "event", "message", "data"]);
  }
  expect(sidecar).toMatchObject([
    { event: "suite_start", suite: "sample" },
    { event: "phase_start", phase: "turn-0" },
    { event: "artifact", data: { path: "hello.txt", size: 5, mtime: expect.any(String) } },
    {
      event: "assert",
      data: { expected: expect.anything(), actual: expect.anything(), match: true },
    },
    { event: "pass" },
    { event: "phase_start", phase: "final" },
    { event: "db_snapshot", data: session },
    { event: "suite_end", data: { pass: 1, fail: 0, duration_s: session.usage.durationMs / 1000 } },
  ]);

  const spans = collector.spans();
  expect(lineage(spans)).toEqual(treeOf("m"));
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(1);
  expect(spans.find(({ name }) => name === "chat m").attributes).toContainEqual({
    key: "gen_ai.usage.input_tokens",
    value: { intValue: 100 },
  });
  expect(collector.posts[0]).toMatchObject({ url: "/v1/traces", headers: { "x-team": "a" } });
  expect(JSON.stringify(spans)).not.toMatch(/hello\.txt|Do step/);
});

test("the daemon writes the same sidecar and spans", async () => {
  const collector = await startCollector();
  const project = createProject(greeting);
  project.onCleanup(() => project.cli(["daemon", "stop"]));
  const env = { ...collector.env, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" };
  expect(
    (await project.cli(["enqueue", ...SCRIPTED, "--follow", "--out", "out"], { env })).code,
  ).toBe(0);
  const report = JSON.parse(project.read("out/report.json"));
  expect(schemaErrors(report)).toEqual([]);
  expect(sidecarOf(report.sessions[0]).at(-1)).toMatchObject({
    event: "suite_end",
    data: { pass: 1, fail: 0 },
  });
  await expect
    .poll(() => lineage(collector.spans()), { timeout: 30_000 })
    .toEqual(treeOf("scripted"));
});

test("spans name the provider that answered, not the agent's protocol", async () => {
  const { url } = await startUpstream("messages", () => said("Done."));
  const collector = await startCollector();
  const env = { ...collector.env, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" };
  await createProject(greeting).run([...SAMPLE, "--base-url", `${url}/messages`], { env });
  const providers = collector
    .spans()
    .flatMap(({ attributes }) => attributes)
    .filter(({ key }) => key === "gen_ai.provider.name");
  expect(providers.map(({ value }) => value.stringValue)).toEqual(["anthropic", "anthropic"]);
});

test("a collector that never answers costs a warning and nothing else", async () => {
  const { env, posts } = await startCollector({ answers: false });
  const { code, stderr } = await createProject(greeting).run(SCRIPTED, { env });
  expect(code).toBe(0);
  expect(stderr.match(/Spans were not exported/g)).toHaveLength(1);
  expect(posts[0].headers["content-type"]).toBe("application/x-protobuf");
});

test("compare exits 1 on a regression alone, and 2 on what it cannot read", async () => {
  const project = createProject(greeting);
  const benchmark = async (content: string, out: string) =>
    project.run([
      ...SAMPLE,
      "--base-url",
      (await writer(content)).url,
      "--repeat",
      "4",
      "--out",
      out,
    ]);
  const { report } = await benchmark("hello", "before");
  await benchmark("bye\x1b[2J\x9b", "after");
  project.write({
    "saved.json": `\ufeff${project.read("before/report.json").replaceAll("\n", "\r\n")}`,
    "new.json": { formatVersion: 2 },
    "other.json": { a: 1 },
  });

  const worse = await project.cli(["compare", "saved.json", "last"]);
  expect(worse.code).toBe(1);
  expect(worse.stdout).toMatch(/compare: regressed.*file_contains after turn 0 \| 4\/4 +\| 0\/4/s);
  const better = await project.cli(["compare", "after", report.runId, "--json"]);
  expect([better.code, JSON.parse(better.stdout).answer]).toEqual([0, "improved"]);
  for (const file of ["report.md", "report.json", "junit.xml", "trajectories.jsonl"]) {
    expect(project.read(`after/${file}`)).not.toMatch(/(?!\n)\p{Cc}/u);
  }

  const refusals = {
    "new.json": "newer dhelix-e2e",
    "other.json": "is not a report.json",
    "none.json": "does not exist",
  };
  for (const [file, words] of Object.entries(refusals)) {
    expect(await project.cli(["compare", file, "last"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(words),
    });
  }
});
