// A small ACP agent that counts tokens, and whose shell takes a time limit. Its argument names a flaw.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const flaw = process.argv[2];
const properties = {
  command: { type: "string" },
  timeout: { type: "number", description: "The time limit, in milliseconds" },
};
const parameters = { type: "object", properties, required: ["command"] };
const tools = [{ type: "function", function: { name: "bash", parameters } }];
const messages = [];

const print = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (sessionUpdate, rest) =>
  print({
    method: "session/update",
    params: { sessionId: "one", update: { sessionUpdate, ...rest } },
  });

async function complete() {
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}` },
    body: JSON.stringify({ model: "any", messages, tools }),
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function run({ command, timeout = 60_000 }) {
  const child = spawn("bash", ["-c", `exec 2>&1\n${command}`], {
    stdio: ["ignore", "pipe", "ignore"],
    detached: true,
  });
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  const ended = once(child, "close", { signal: AbortSignal.timeout(timeout) });
  const [code] = await ended.catch(() => []);
  if (code === 0) return output || "(no output)";
  if (code !== undefined) return `${output}\nThe command failed with code ${code}.`;
  process.kill(flaw === "ends-only-the-shell" ? child.pid : -child.pid, "SIGKILL");
  return `${output}\nThe command ran out of time.`;
}

/** The service counts cached tokens within its input, and ACP counts them beside it. */
function inAcpTerms({ prompt_tokens: input, completion_tokens: output, prompt_tokens_details }) {
  const cached = prompt_tokens_details?.cached_tokens ?? 0;
  return {
    inputTokens: flaw === "overlaps-kinds" ? input : input - cached,
    cachedReadTokens: cached,
    outputTokens: output,
    totalTokens: input + output + (flaw === "adds-the-cache" ? cached : 0),
  };
}

async function turn(prompt) {
  messages.push({ role: "user", content: prompt });
  for (;;) {
    const { choices, usage } = await complete();
    const { message } = choices[0];
    messages.push(message);
    if (!message.tool_calls) {
      update("agent_message_chunk", { content: { type: "text", text: message.content } });
      if (!usage) return { stopReason: "end_turn" };
      update("usage_update", { used: usage.total_tokens, size: 128_000 });
      return { stopReason: "end_turn", usage: inAcpTerms(usage) };
    }
    for (const { id, function: call } of message.tool_calls) {
      const content = await run(JSON.parse(call.arguments));
      messages.push({ role: "tool", tool_call_id: id, content });
    }
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === "session/prompt") {
    await turn(params.prompt[0].text).then(
      (result) => print({ id, result }),
      ({ message }) => print({ id, error: { code: -32603, message } }),
    );
  } else if (id !== undefined) print({ id, result: { protocolVersion: 1, sessionId: "one" } });
}
