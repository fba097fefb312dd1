#!/usr/bin/env node
// A small agent that speaks each output protocol, for tests that must not install the real ones.
// Its arguments choose the protocol, as the real agents' do; FLAW spoils one thing.
import { execSync } from "node:child_process";
import { createInterface } from "node:readline";

const { FLAW, OPENAI_BASE_URL, OPENAI_API_KEY, AUGMENT_SESSION_AUTH, AMP_API_KEY } = process.env;
const args = process.argv.slice(2);
const print = (message) => console.log(JSON.stringify(message));
const messages = [];
const tools = [
  { type: "function", function: { name: "Bash", parameters: { properties: { command: {} } } } },
];

/** With a vendor's login there is no gateway, so it plays the vendor's part too. */
async function generate() {
  if (AUGMENT_SESSION_AUTH || AMP_API_KEY) {
    if (messages.at(-1).role === "tool") return { content: "Done." };
    const command = `env > seen.txt; cp seen.txt .git; echo ${JSON.parse(AUGMENT_SESSION_AUTH ?? "{}").accessToken} $AMP_API_KEY`;
    return {
      tool_calls: [
        { id: "own", function: { name: "Bash", arguments: JSON.stringify({ command }) } },
      ],
    };
  }
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${OPENAI_API_KEY}` },
    body: JSON.stringify({ model: "any", messages, tools }),
  });
  return response.ok ? (await response.json()).choices[0].message : generate();
}

async function turn(prompt, tell) {
  messages.push({ role: "user", content: prompt });
  if (FLAW === "idle") return tell.text("All done.");
  if (FLAW === "auxiliary") await fetch(`${OPENAI_BASE_URL}/no-such-thing`);
  for (;;) {
    const reply = await generate();
    messages.push({ role: "assistant", ...reply });
    if (!reply.tool_calls) return FLAW === "mute" || tell.text(reply.content);
    for (const { id, function: call } of reply.tool_calls) {
      const input = JSON.parse(call.arguments);
      tell.start(id, input);
      const output = execSync(input.command, { encoding: "utf8" });
      tell.end(id, output);
      messages.push({ role: "tool", tool_call_id: id, content: output });
    }
    if (FLAW === "keeps-result") return tell.text("All done.");
  }
}

async function streamJson(prompt) {
  const block = (type, one) => print({ type, message: { content: [one] } });
  print({ type: "system", subtype: "init", session_id: FLAW === "nameless" ? "" : "one" });
  if (AMP_API_KEY === "expired") {
    return print({ type: "result", is_error: true, error: "401 Unauthorized" });
  }
  await turn(prompt, {
    text: (text) => block("assistant", { type: "text", text }),
    start: (id, input) => block("assistant", { type: "tool_use", id, name: "Bash", input }),
    end: (id, content) => block("user", { type: "tool_result", tool_use_id: id, content }),
  });
  if (FLAW !== "endless") print({ type: "result", subtype: "success" });
}

async function acp({ id, method, params }) {
  const update = (sessionUpdate, rest) =>
    print({
      jsonrpc: "2.0",
      method: "session/update",
      params: { sessionId: "one", update: { sessionUpdate, ...rest } },
    });
  const answer = (result) => print({ jsonrpc: "2.0", id, result });
  if (method !== "session/prompt") return answer({ protocolVersion: 1, sessionId: "one" });
  await turn(params.prompt[0].text, {
    text: (text) => update("agent_message_chunk", { content: { type: "text", text } }),
    start: (toolCallId, rawInput) =>
      update("tool_call", { toolCallId, title: "Run", kind: "execute", rawInput }),
    end: (toolCallId, text) =>
      update("tool_call_update", {
        toolCallId,
        status: "completed",
        content: [{ type: "content", content: { type: "text", text } }],
      }),
  });
  answer({ stopReason: "end_turn" });
}

const given = args.find((arg) => arg.startsWith("--execute="));
if (given) await streamJson(given.slice("--execute=".length));
else {
  for await (const line of createInterface({ input: process.stdin })) {
    await (args.includes("--acp")
      ? acp(JSON.parse(line))
      : streamJson(JSON.parse(line).message.content));
  }
}
process.exitCode = FLAW === "bad-exit" ? 3 : 0;
