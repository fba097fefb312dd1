// The agent of docs/tutorial.md: one tool, one process for each turn, and bugs for the audit to find.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const SYSTEM_PROMPT = "You are a coding agent. Be brief.";
const HISTORY_FILE = join(homedir(), ".my-agent.json");
const SHELL_TOOL = {
  name: "shell",
  description: "Runs a shell command.",
  parameters: {
    type: "object",
    properties: { command: { type: "string" } },
    required: ["command"],
  },
};

function runTool(call) {
  const { command } = JSON.parse(call.function.arguments);
  const result = spawnSync(command, { shell: true, encoding: "utf8", timeout: 10_000 });
  return result.stdout || "(no output)";
}

async function askModel(messages) {
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${process.env.OPENAI_API_KEY}`,
      "content-type": "application/json",
    },
    body: JSON.stringify({
      model: process.env.OPENAI_MODEL,
      messages: [{ role: "system", content: SYSTEM_PROMPT }, ...messages],
      tools: [{ type: "function", function: SHELL_TOOL }],
    }),
  });
  if (!response.ok) throw new Error(`The model's service answered ${response.status}.`);
  const { choices } = await response.json();
  return choices[0].message;
}

const history = existsSync(HISTORY_FILE) ? JSON.parse(readFileSync(HISTORY_FILE, "utf8")) : [];
history.push({ role: "user", content: process.argv[2] });

let reply = await askModel(history);
while (reply.tool_calls?.length) {
  history.push(reply);
  for (const call of reply.tool_calls) {
    history.push({ role: "tool", tool_call_id: call.id, content: runTool(call) });
  }
  reply = await askModel(history);
}
history.push(reply);

writeFileSync(HISTORY_FILE, JSON.stringify(history));
console.log(reply.content);
