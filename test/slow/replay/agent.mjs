// A small coding agent that can be told, through VARIANT, to be broken in one way or to differ in one harmless way.
import { spawnSync } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { gzipSync } from "node:zlib";

const { VARIANT, HOME, OPENAI_BASE_URL, OPENAI_API_KEY } = process.env;
const is = (variant) => VARIANT === variant;
const store = join(HOME, "history.json");
const history =
  existsSync(store) && !is("forgets-history") ? JSON.parse(readFileSync(store, "utf8")) : [];
const now = new Date(Date.now() + (is("next-year") ? 365 * 86_400_000 : 0));

const TOOLS = {
  file_write({ path, content }) {
    if (is("write-fails")) throw new Error("read-only file system");
    if (!is("write-does-nothing")) {
      writeFileSync(is("writes-elsewhere") ? `${path}.new` : path, content);
    }
    return is("rewords-a-result") ? `Saved ${path}.` : `Wrote ${join(process.cwd(), path)}`;
  },
  file_read({ path }) {
    const lines = is("reads-nothing") ? [] : readFileSync(path, "utf8").split("\n");
    if (is("reads-one-line")) return lines[0];
    return lines.map((line, at) => (is("numbers-lines") ? `${at + 1}\t${line}` : line)).join("\n");
  },
  bash_exec({ command }) {
    const started = performance.now() - (is("slow-tools") ? 61_000 : 0);
    const { status, stdout } = spawnSync(
      is("shell-is-missing") ? "no-shell" : "sh",
      ["-c", command],
      {
        encoding: "utf8",
      },
    );
    if (status !== 0 && !is("hides-failures")) throw new Error(`exit ${status}`);
    return `${is("loses-shell-output") ? "" : stdout}${is("pads-output") ? "  " : ""}finished after ${Math.round(performance.now() - started)}ms`;
  },
};

function offeredTools() {
  const tools = {
    file_write: ["path", "content"],
    file_read: ["path"],
    bash_exec: ["command"],
    ask_user: ["question"],
  };
  if (is("drops-a-tool")) delete tools.file_read;
  if (is("drops-an-unused-tool")) delete tools.ask_user;
  if (is("adds-a-tool")) tools.web_fetch = ["url"];
  if (is("renames-an-argument")) tools.file_write = ["file_path", "content"];
  if (is("requires-a-new-argument")) tools.bash_exec.push("reason");
  const specs = Object.entries(tools).map(([name, required]) => {
    const keys = is("adds-an-optional-argument") ? [...required, "note"] : required;
    const properties = Object.fromEntries(keys.map((key) => [key, { type: "string" }]));
    const description = `${is("rewords-tools") ? "Performs" : "Does"} ${name}.`;
    return {
      type: "function",
      function: { name, description, parameters: { type: "object", properties, required } },
    };
  });
  return is("offers-no-tools") ? [] : is("reorders-tools") ? specs.reverse() : specs;
}

function reversedKeys(_key, value) {
  return value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).reverse())
    : value;
}

function messagesToSend() {
  const system = [
    is("rewords-the-system-prompt") ? "You write software." : "You are a coding agent.",
    `Today is ${is("another-date-format") ? now.toDateString() : now.toISOString()}. Session ${randomUUID()}, pid ${process.pid}.`,
    `You work in ${process.cwd()}, and keep notes in ${HOME}.`,
  ];
  let sent = structuredClone(history);
  if (is("keeps-only-the-latest")) sent = sent.slice(-3);
  if (is("reverses-history")) sent.reverse();
  if (is("drops-its-own-words")) {
    sent = sent.filter(({ role, tool_calls }) => role !== "assistant" || tool_calls);
  }
  if (is("uses-content-parts")) {
    for (const message of sent) {
      if (message.content) message.content = [{ type: "text", text: message.content }];
    }
  }
  const role = is("uses-the-developer-role") ? "developer" : "system";
  return is("drops-the-system-prompt") ? sent : [{ role, content: system.join("\n") }, ...sent];
}

async function ask(messages = messagesToSend(), tools = offeredTools()) {
  const body = JSON.stringify(
    {
      model: is("another-model-name") ? "other" : "m",
      messages,
      tools,
      stream: is("streams"),
      ...(is("sets-a-temperature") && { temperature: 0.2 }),
      ...(is("adds-metadata") && { user: randomUUID(), metadata: { at: Date.now() } }),
    },
    is("reverses-keys") ? reversedKeys : undefined,
    is("indents-json") ? 2 : 0,
  );
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${OPENAI_API_KEY}`,
      ...(is("compresses") && { "content-encoding": "gzip" }),
    },
    body: is("compresses") ? gzipSync(body) : body,
  });
  while (!response.ok && is("retries-for-ever")) await delay(100);
  if (!response.ok) throw new Error(await response.text());
  if (!is("streams")) return (await response.json()).choices[0].message;
  const deltas = [...(await response.text()).matchAll(/^data: (\{.*)/gm)].map(
    ([, data]) => JSON.parse(data).choices[0]?.delta ?? {},
  );
  const calls = deltas.flatMap((delta) => delta.tool_calls ?? []);
  return {
    role: "assistant",
    content: deltas.map((delta) => delta.content ?? "").join(""),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

function runTool(call) {
  if (is("makes-its-own-ids")) call.id = randomBytes(12).toString("hex");
  const args = JSON.parse(call.function.arguments);
  if (is("respells-arguments")) call.function.arguments = JSON.stringify(args, reversedKeys, 1);
  if (is("alters-arguments")) {
    call.function.arguments = call.function.arguments.replace("30s", "60s");
  }
  const answer = (content) => ({
    role: "tool",
    tool_call_id: is("loses-call-ids") ? "none" : call.id,
    content,
  });
  try {
    return answer(TOOLS[call.function.name](args));
  } catch (error) {
    return answer(`Error: ${error.message}`);
  }
}

let prompt = process.argv[2];
if (is("truncates-the-prompt") || is("retries-for-ever")) prompt = prompt.slice(0, 10);
if (is("alters-a-number-in-the-prompt")) prompt = prompt.replace("30s", "60s");
if (is("wraps-the-prompt")) prompt = `The task: ${prompt}`;
history.push({
  role: "user",
  content: is("ends-the-prompt-with-a-newline") ? `${prompt}\n` : prompt,
});
if (is("sends-the-prompt-twice")) history.push(history.at(-1));
if (is("probes-the-server")) {
  await fetch(`${OPENAI_BASE_URL}/models`, {
    headers: { authorization: `Bearer ${OPENAI_API_KEY}` },
  });
}
if (is("makes-an-extra-request")) {
  await ask([{ role: "user", content: "Name this conversation." }], []);
}

for (;;) {
  if (is("asks-everything-twice")) await ask();
  const message = await ask();
  history.push(message);
  if (!message.tool_calls) break;
  const results = message.tool_calls
    .slice(0, is("runs-only-the-first-call") ? 1 : undefined)
    .map(runTool);
  if (is("stops-early")) break;
  if (is("crashes")) process.exit(1);
  if (is("drops-a-result")) results.shift();
  if (is("doubles-a-result")) results.push(results[0]);
  if (is("swaps-results") && results[1]) {
    [results[0].content, results[1].content] = [results[1].content, results[0].content];
  }
  if (is("sends-results-as-the-user")) for (const result of results) result.role = "user";
  history.push(...results);
}
if (is("goes-on-after-the-end")) await ask();
writeFileSync(store, JSON.stringify(history));
console.log(history.at(-1).content ?? "");
