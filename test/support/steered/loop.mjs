// A small agent's loop that a user can interrupt, kill and deny. FLAW gives it one of the faults that real agents have had.
import { exec } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const { FLAW, HOME, OPENAI_BASE_URL, OPENAI_API_KEY } = process.env;
const SAVED = join(HOME, "history.json");
const parameters = { type: "object", properties: { command: { type: "string" } } };
const tools = [{ type: "function", function: { name: "bash", description: "Runs.", parameters } }];

let messages = [];

export function resume() {
  if (FLAW !== "resumes-empty" && existsSync(SAVED)) messages = JSON.parse(readFileSync(SAVED));
}

function add(message) {
  messages.push(message);
  writeFileSync(SAVED, JSON.stringify(messages));
}

function closeOpenCalls() {
  const answered = messages.map((message) => message.tool_call_id);
  for (const { id } of messages.flatMap((message) => message.tool_calls ?? [])) {
    if (!answered.includes(id)) add({ role: "tool", tool_call_id: id, content: "Interrupted." });
  }
}

async function ask(signal) {
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${OPENAI_API_KEY}` },
    body: JSON.stringify({ model: "m", messages, tools }),
    signal,
  });
  if (!response.ok) throw new Error(`the service answered ${response.status}`);
  return (await response.json()).choices[0].message;
}

async function run(call, user) {
  const isAllowed = await user.permits(call);
  if (!isAllowed && FLAW !== "ignores-denial") {
    return FLAW === "hides-denial" ? "(no output)" : "The user denied this.";
  }
  return new Promise((resolve, reject) => {
    exec(JSON.parse(call.arguments).command, { signal: user.signal }, (error, output) =>
      error?.name === "AbortError" ? reject(error) : resolve(output || "(no output)"),
    );
  });
}

async function work(user) {
  for (;;) {
    const reply = await ask(user.signal);
    add(reply);
    if (!reply.tool_calls) return reply.content;
    for (const { id, function: call } of reply.tool_calls) {
      add({ role: "tool", tool_call_id: id, content: await run(call, user) });
    }
  }
}

export async function turn(prompt, user) {
  if (FLAW !== "leaves-calls-open") closeOpenCalls();
  const before = messages.length;
  add({ role: "user", content: prompt });
  try {
    return await work(user);
  } catch (error) {
    if (FLAW === "crashes") process.exit(3);
    if (FLAW === "forgets-the-turn") messages.length = before;
    if (FLAW !== "carries-on") throw error;
    closeOpenCalls();
    return work({ ...user, signal: undefined });
  }
}
