// What the small agents share. Each changes one step of it, and stands for the conduct of a real agent.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const FILE = join(homedir(), ".stand-in.json");

export const TEXT = { type: "string" };

export function tool(name, properties) {
  const parameters = { type: "object", properties, required: Object.keys(properties) };
  return { type: "function", function: { name, description: name, parameters } };
}

export const execute = (command) =>
  spawnSync(command, { shell: true, encoding: "utf8", timeout: 10_000 });

export function shell(command) {
  const { stdout, stderr, status, signal } = execute(command);
  return `${stdout}${stderr}\nExit code: ${status ?? signal}`;
}

export async function ask(messages, tools = agent.tools) {
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${process.env.OPENAI_API_KEY}`,
      "content-type": "application/json",
    },
    body: JSON.stringify({
      model: process.env.OPENAI_MODEL,
      messages: [{ role: "system", content: agent.system }, ...messages],
      ...(tools.length > 0 && { tools }),
    }),
  });
  if (!response.ok) throw new Error(`The service answered ${response.status}.`);
  return (await response.json()).choices[0].message;
}

export const askForTitle = (prompt) =>
  ask([{ role: "user", content: `Name this chat: ${prompt}` }], []).catch(() => {});

/** It never retries, never shortens its history, and ignores the finish reason. */
export const agent = {
  system: "You are a coding agent.",
  tools: [tool("shell", { command: TEXT })],
  askFirst: (history) => ask(history),
  askAgain: (history) => ask(history),
  callsOf: (reply) => reply.tool_calls ?? [],
  runTool: ({ command }) => shell(command),
  lastMessage: (reply) => reply,
  print: (reply) => console.log(reply.content),
};

export async function playTurn(history, prompt) {
  history.push({ role: "user", content: prompt });
  let reply = await agent.askFirst(history);
  while (agent.callsOf(reply).length > 0) {
    const calls = agent.callsOf(reply);
    history.push({ ...reply, tool_calls: calls });
    for (const call of calls) {
      const content = await agent.runTool(JSON.parse(call.function.arguments), call);
      history.push({ role: "tool", tool_call_id: call.id, content });
    }
    reply = await agent.askAgain(history);
  }
  history.push(agent.lastMessage(reply));
  return reply;
}

/** One turn as one process. */
export async function main(changes = {}) {
  Object.assign(agent, changes);
  const history = existsSync(FILE) ? JSON.parse(readFileSync(FILE, "utf8")) : [];
  const reply = await playTurn(history, process.argv[2]);
  writeFileSync(FILE, JSON.stringify(history));
  agent.print(reply);
}
