// An agent that leaves commands and sub-agents running, and tells its model of their end as Claude Code does: within a
// tool's result while it is at work, and in a request of its own while it is idle. PACE_MS makes it slow.
import { exec } from "node:child_process";
import { randomBytes } from "node:crypto";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";

const { OPENAI_BASE_URL, OPENAI_API_KEY, PACE_MS = 0 } = process.env;
const tools = ["Bash", "Agent"].map((name) => ({ type: "function", function: { name } }));
const print = (event) => console.log(JSON.stringify(event));
const history = [];
const news = [];
let queue = Promise.resolve();

const shell = (command) =>
  new Promise((resolve) => exec(command, (error) => resolve(error ? "failed" : "completed")));

function inBackground(call, type, work) {
  const task = `t${randomBytes(4).toString("hex")}`;
  const about = { type: "system", task_id: task, tool_use_id: call.id };
  print({ ...about, subtype: "task_started", task_type: type });
  work.then((status) => {
    print({ ...about, subtype: "task_notification", status });
    news.push(
      `<task-notification><task-id>${task}</task-id><status>${status}</status></task-notification>`,
    );
    queue = queue.then(
      () => news.length > 0 && turn(news.splice(0).join(""), { kind: "task-notification" }),
    );
  });
  return task;
}

async function use(call) {
  const { command, prompt, run_in_background: later } = JSON.parse(call.function.arguments);
  if (prompt) {
    const work = converse([{ role: "user", content: prompt }]).then(() => "completed");
    return `Async agent launched.\nagentId: ${inBackground(call, "local_agent", work)}`;
  }
  if (!later) return shell(command);
  return `Command running in background with ID: ${inBackground(call, "local_bash", shell(command))}.`;
}

async function converse(messages) {
  for (;;) {
    const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
      method: "POST",
      headers: { authorization: `Bearer ${OPENAI_API_KEY}` },
      body: JSON.stringify({ model: "m", messages, tools }),
    });
    const { message } = (await response.json()).choices[0];
    messages.push(message);
    const [call] = message.tool_calls ?? [];
    if (!call) return message.content;
    const result = await use(call);
    await delay(Number(PACE_MS));
    const told = messages === history ? news.splice(0).join("") : "";
    messages.push({ role: "tool", tool_call_id: call.id, content: result + told });
  }
}

async function turn(content, origin) {
  history.push({ role: "user", content });
  const text = await converse(history);
  print({ type: "assistant", message: { content: [{ type: "text", text }] } });
  print({ type: "result", subtype: "success", origin });
}

for await (const line of createInterface({ input: process.stdin })) {
  queue = queue.then(() => turn(JSON.parse(line).message.content));
}
