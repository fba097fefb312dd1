import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { said } from "../support/gateway.ts";
import { createProject, eventsOf } from "../support/project.ts";
import { startUpstream } from "../support/upstream.ts";

/** Speaks Messages. It runs a call as soon as its block ends, and after a failed reply goes on with what it has. */
const AGENT = `
import { writeFileSync } from "node:fs";
const messages = [{ role: "user", content: process.argv[2] }];
for (;;) {
  const response = await fetch(process.env.OPENAI_BASE_URL + "/messages", {
    method: "POST",
    headers: { "x-api-key": process.env.OPENAI_API_KEY },
    body: JSON.stringify({ stream: true, top_k: 5, messages, tools: [{ name: "Write", input_schema: {} }] }),
  });
  const events = (await response.text()).match(/(?<=^data: ).*/gm).map((line) => JSON.parse(line));
  const joined = (field) => events.map(({ delta }) => delta?.[field] ?? "").join("");
  const call = events.find((event) => event.content_block?.type === "tool_use")?.content_block;
  if (!call) {
    console.log(joined("text"));
    break;
  }
  const input = JSON.parse(joined("partial_json"));
  writeFileSync(input.file_path, input.content);
  const result = { type: "tool_result", tool_use_id: call.id, content: "Written." };
  messages.push({ role: "assistant", content: [{ ...call, input }] }, { role: "user", content: [result] });
}`;

const FILES = {
  "agent/agent.mjs": AGENT,
  "agent/agent.yaml": {
    id: "mine",
    calibrate: false,
    command: ["node", "{dir}/agent.mjs", "{prompt}"],
    protocol: "text",
    wire: "messages",
  },
  "suite.yaml": {
    id: "sample",
    turns: [
      {
        prompt: "Write it.",
        checks: [{ type: "file_contains", path: "a.txt", substring: "héllo" }],
      },
    ],
  },
};
const MINE = ["--suite", "suite.yaml", "--agent", "agent/agent.yaml"];
const write = {
  kind: "tool_call",
  id: "c1",
  name: "Write",
  arguments: '{"file_path":"a.txt","content":"héllo"}',
} as const;

test("a translated session names what was dropped, and replays with no upstream", async () => {
  const project = createProject(FILES);
  const upstream = await startUpstream("chat_completion", ({ items }) =>
    items.length === 1 ? { items: [write], finish: "tool_calls" } : said("Done."),
  );
  const url = `${upstream.url}/chat/completions?tenant=a&key=query-secret-123`;

  const live = await project.run([...MINE, "--base-url", url, "--model", "local", "--record"]);
  expect(live.session.verdict).toBe("passed");
  expect(live.stdout).toContain("Translation from messages to chat_completion dropped: top_k.");
  expect(upstream.calls[1]).toMatchObject({
    url: url.slice(url.indexOf("/v1")),
    body: { model: "local" },
  });
  const stored = [
    project.read("recordings/sample/mine/local.json"),
    readFileSync(`${live.session.dir}/events.jsonl`),
  ];
  expect([live.stdout, live.stderr, ...stored].join()).not.toContain("query-secret");

  const replay = await project.run([...MINE, "--mode", "replay", "--strict"]);
  expect(replay.session.verdict).toBe("passed");
  expect(upstream.calls).toHaveLength(2);
});

test("a call that the agent ran although its reply then failed is on record", async () => {
  const upstream = await startUpstream("messages", ({ items }) =>
    items.length === 1 ? { items: [write], finish: "error", error: "Overloaded" } : said("Done."),
  );
  const { session } = await createProject(FILES).run([...MINE, "--base-url", upstream.url]);
  expect(eventsOf(session).filter(({ type }) => type.startsWith("tool_"))).toMatchObject([
    { type: "tool_call", id: "c1", exchange: 0, actions: [{ kind: "write", path: "a.txt" }] },
    { type: "tool_result", id: "c1", text: "Written." },
  ]);
});

test.each([
  [
    "/responses",
    ["--upstream-type", "messages"],
    "is a responses endpoint, but --upstream-type is messages",
  ],
  ["/infer", [], "For a complete endpoint, add --upstream-type"],
  ["", ["--upstream-type", "chat"], "chat_completion, responses, messages, gemini"],
  ["", ["--api-key-header", "api-key: abc"], "--api-key-header is not the name of a header"],
])(
  "an endpoint ending in %j with %j is refused before anything starts",
  async (suffix, flags, message) => {
    const upstream = await startUpstream("responses", () => said("Hi"));
    const result = await createProject(FILES).cli([
      "run",
      ...MINE,
      "--base-url",
      upstream.url + suffix,
      ...flags,
    ]);
    expect(result).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
    expect(upstream.calls).toEqual([]);
  },
);
