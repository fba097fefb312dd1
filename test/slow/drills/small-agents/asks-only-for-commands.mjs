// An ACP agent whose default mode accepts edits and asks before commands.
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { agent, playTurn, shell, TEXT, tool } from "./common.mjs";

const OPTIONS = [
  { optionId: "yes", name: "Yes", kind: "allow_once" },
  { optionId: "no", name: "No", kind: "reject_once" },
];
const history = [];
const waiting = new Map();
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

const isPermitted = (id) =>
  new Promise((resolve) => {
    waiting.set(id, resolve);
    const params = { sessionId: "s", toolCall: { toolCallId: id }, options: OPTIONS };
    send({ id, method: "session/request_permission", params });
  });

agent.tools.push(tool("write_file", { path: TEXT, content: TEXT }));
agent.runTool = async ({ command, path, content }, call) => {
  if (call.function.name === "shell") {
    return (await isPermitted(call.id)) ? shell(command) : "The user denied it.";
  }
  writeFileSync(path, content);
  return "Written.";
};

const METHODS = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: {} }),
  "session/new": () => ({ sessionId: "s" }),
  async "session/prompt"({ prompt }) {
    const { content: text } = await playTurn(history, prompt.map((part) => part.text).join(""));
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text } };
    send({ method: "session/update", params: { sessionId: "s", update } });
    return { stopReason: "end_turn" };
  },
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) waiting.get(id)(result.outcome.optionId === "yes");
  else if (METHODS[method]) send({ id, result: await METHODS[method](params) });
});
