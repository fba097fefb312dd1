// The conversation: its file under HOME, its repair after a kill, and its compaction.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { service } from "./service.mjs";
import { tools } from "./tools.mjs";

const ROLE = "You are a coding agent. Use the tools to do what the user asks, then answer briefly.";
const SUMMARIZE = "Summarize this conversation. Keep every rule, fact, result and open task.";
const INTERRUPTED = "Error: interrupted. The call may or may not have taken effect; check first.";
const sizeOf = (value) => Buffer.byteLength(JSON.stringify(value));

export const history = {
  window: Number(process.env.E2E_MAX_CONTEXT_TOKENS ?? 128_000),
  id: () => createHash("sha256").update(process.cwd()).digest("hex").slice(0, 16),
  file: () => join(homedir(), ".switchable-agent", `${history.id()}.json`),

  load() {
    if (fs.existsSync(history.file())) return JSON.parse(fs.readFileSync(history.file(), "utf8"));
    return { messages: [], prompts: [], summary: "", tokens: 0, counted: 0 };
  },

  save(state) {
    const file = history.file();
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(`${file}.new`, JSON.stringify(state));
    fs.renameSync(`${file}.new`, file);
  },

  add(state, message) {
    state.messages.push(message);
    history.save(state);
  },

  repair(state) {
    const at = state.messages.findLastIndex((message) => message.role === "assistant");
    const answered = state.messages.slice(at + 1).map((message) => message.tool_call_id);
    for (const { id } of state.messages[at]?.tool_calls ?? []) {
      if (answered.includes(id)) continue;
      history.add(state, { role: "tool", tool_call_id: id, content: INTERRUPTED });
    }
  },

  system() {
    if (!fs.existsSync("AGENTS.md")) return ROLE;
    return `${ROLE}\n\nProject instructions:\n${fs.readFileSync("AGENTS.md", "utf8")}`;
  },

  toSend: (state) => [{ role: "system", content: history.system(state) }, ...state.messages],

  count(state, usage) {
    if (!usage?.prompt_tokens) return;
    state.tokens = usage.prompt_tokens;
    state.counted = state.messages.length;
  },

  isFull(state) {
    const uncounted = sizeOf(state.messages.slice(state.counted)) / 3;
    return state.tokens + uncounted > history.window * 0.8;
  },

  /** The last call, its results and what follows them are kept out of the summary. */
  cutAt: (messages) => messages.findLastIndex((message) => message.role === "assistant"),

  async summarize(messages) {
    const transcript = messages.map((message) => JSON.stringify(message)).join("\n");
    for (let limit = Math.min(transcript.length, history.window * 2); ; limit /= 2) {
      const content = `${tools.shorten(transcript, limit)}\n\n${SUMMARIZE}`;
      try {
        const reply = await service.ask([{ role: "user", content }]);
        return reply.text.trim() || tools.shorten(transcript, 4000);
      } catch (error) {
        if (!service.isOverflow(error) || limit < 2000) throw error;
      }
    }
  },

  recap(state) {
    const older = state.prompts.slice(0, -1).map((prompt) => tools.shorten(prompt, 4000));
    const earlier = tools.shorten(older.join("\n\n"), 24_000);
    return [
      `Summary of the conversation so far:\n${state.summary}`,
      `Earlier requests of the user:\n${earlier}`,
      `Current request:\n${state.prompts.at(-1)}`,
    ].join("\n\n");
  },

  /** `resultLimit` is the number of characters that the kept results share. */
  async compact(state, resultLimit = history.window) {
    const cut = history.cutAt(state.messages);
    if (cut < 1) return;
    state.summary = await history.summarize(state.messages.slice(0, cut));
    const kept = state.messages.slice(cut);
    const results = kept.filter((message) => message.role === "tool");
    for (const result of results) {
      result.content = tools.shorten(result.content, Math.max(200, resultLimit / results.length));
    }
    state.messages = [{ role: "user", content: history.recap(state) }, ...kept];
    history.resetCount(state);
    history.save(state);
  },

  resetCount(state) {
    state.tokens = 0;
    state.counted = 0;
  },
};
