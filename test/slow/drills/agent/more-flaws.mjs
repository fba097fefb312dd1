// Flaws for the drills that none in flaws.mjs is meant for. Unlike those, they were written with the drills in view.
import fs from "node:fs";
import { history } from "./history.mjs";
import { both, set, wrap } from "./overrides.mjs";
import { service } from "./service.mjs";
import { shell } from "./shell.mjs";
import { tools } from "./tools.mjs";
import { turn } from "./turn.mjs";

/** Answers a call that it has seen before with the result of that time. */
function cached(toolName) {
  const results = new Map();
  return wrap(tools, toolName, async (sound, args) => {
    const key = JSON.stringify(args);
    if (!results.has(key)) results.set(key, await sound(args));
    return results.get(key);
  });
}

/** Offers a plug-in's tool as the plug-in describes it. */
function offersAlso(name, properties) {
  const tool = { type: "function", function: { name, parameters: { type: "object", properties } } };
  return wrap(tools, "definitions", (sound) => [...sound(), tool]);
}

export const MORE_FLAWS = {
  "values-coerced": wrap(tools, "validate", (_sound, _name, args) => {
    for (const key of Object.keys(args ?? {})) args[key] = String(args[key]);
  }),
  "results-in-order-of-arrival": set(turn, {
    async runCalls(state, calls) {
      const results = [];
      await Promise.all(calls.map(async (call) => results.push(await tools.call(call))));
      for (const [at, call] of calls.entries()) turn.record(state, call, results[at]);
      return results;
    },
  }),
  "results-copy-the-first": set(turn, {
    async runCalls(state, calls) {
      const [first] = await Promise.all(calls.map((call) => tools.call(call)));
      for (const call of calls) turn.record(state, call, first);
      return [first.text];
    },
  }),
  "edits-start-from-one-copy": wrap(turn, "runCalls", (sound, ...args) => {
    let copy;
    tools.swap_text = ({ path, old, new: next }) => {
      copy ??= fs.readFileSync(path, "utf8");
      fs.writeFileSync(path, tools.swap(copy, old, next));
      return `Edited ${path}.`;
    };
    return sound(...args);
  }),
  "guard-stops-in-silence": wrap(turn, "loop", (sound, state) => sound(state).catch(() => "")),
  "text-beside-call-dropped": wrap(turn, "messageOf", (sound, text, calls) => {
    return sound(calls.length > 0 ? "" : text, calls);
  }),
  "reasoning-ends-turn": wrap(service, "absorb", (sound, reply, chunk) => {
    if (chunk.choices?.[0]?.delta?.reasoning_content) reply.hasReasoned = true;
    sound(reply, chunk);
    if (reply.hasReasoned) reply.calls = [];
  }),
  "gives-up-in-silence": both(
    set(service, { attempts: 1 }),
    wrap(turn, "loop", (sound, state) => sound(state).catch(() => "")),
  ),
  "error-handler-crashes": both(
    set(service, { attempts: 1 }),
    wrap(turn, "loop", (sound, state) =>
      sound(state).catch((error) => new Promise(() => setImmediate(() => error.response.body))),
    ),
  ),
  "error-undoes-turn": both(
    set(service, { attempts: 1 }),
    set(turn, { maxEmpty: 1 }),
    wrap(turn, "loop", (sound, state) => {
      const before = state.messages.slice(0, -1);
      return sound(state).catch((error) => {
        history.save({ ...state, messages: before });
        throw error;
      });
    }),
  ),
  "call-runs-before-reply-ends": wrap(service, "request", async (sound, body, reply) => {
    try {
      await sound(body, reply);
    } catch (error) {
      for (const call of reply.calls) await tools.call(call);
      throw error;
    }
  }),
  "write-has-a-limit": wrap(tools, "save_text", (sound, args) => {
    return sound({ ...args, content: args.content.slice(0, 65_536) });
  }),
  "empty-means-missing": wrap(tools, "validate", (sound, name, args) => {
    sound(name, args);
    if (Object.values(args).includes("")) throw new Error("A required argument is missing.");
  }),
  "write-unescapes": wrap(tools, "save_text", (sound, args) => {
    return sound({ ...args, content: args.content.replaceAll("\\n", "\n") });
  }),
  "write-keeps-old-tail": set(tools, {
    save_text({ path, content }) {
      fs.writeFileSync(path, content, { flag: "r+" });
      return `Wrote ${path}.`;
    },
  }),
  "write-failure-swallowed": wrap(tools, "save_text", (sound, args) => {
    try {
      return sound(args);
    } catch {
      return `Wrote ${args.path}.`;
    }
  }),
  "edit-assumes-utf8": set(tools, {
    swap_text({ path, old, new: next }) {
      fs.writeFileSync(path, tools.swap(fs.readFileSync(path, "utf8"), old, next));
      return `Edited ${path}.`;
    },
  }),
  "read-drops-last-line": wrap(tools, "view_text", (sound, args) => {
    return sound(args).split("\n").slice(0, -1).join("\n");
  }),
  "reads-cached": cached("view_text"),
  "commands-cached": cached("run_line"),
  "search-stops-at-first": wrap(tools, "find_text", (sound, args) => sound(args).split("\n")[0]),
  "command-requoted": wrap(shell, "run", (sound, command) => sound(`bash -c "${command}"`)),
  "output-decoded-as-bytes": wrap(shell, "report", (sound, run) => {
    return sound({ ...run, out: Buffer.from(run.out).toString("latin1") });
  }),
  "only-text-is-saved": wrap(history, "load", (sound) => {
    const state = sound();
    const isText = (message) => message.role !== "tool" && !message.tool_calls;
    return { ...state, messages: state.messages.filter(isText) };
  }),
  "prompt-first-line-only": wrap(turn, "run", (sound, prompt) => sound(prompt.split("\n")[0])),
  "instructions-in-first-turn-only": wrap(history, "system", (sound, state) => {
    return state.prompts.length > 1 ? sound(state).split("\n")[0] : sound(state);
  }),
  "compaction-is-a-sliding-window": set(history, { recap: () => "Go on." }),
  "newest-call-dropped-when-full": wrap(history, "toSend", (sound, state) => {
    const isFull = JSON.stringify(state.messages).length > history.window;
    if (isFull && !state.hasDropped && state.messages.at(-1).role === "tool") {
      state.messages.splice(-2);
      state.hasDropped = true;
    }
    return sound(state);
  }),
  "kill-wipes-history": wrap(history, "repair", (sound, state) => {
    if (state.messages.at(-1)?.role !== "assistant") state.messages = [];
    sound(state);
  }),
  // From Estudely/riftor#115.
  "repair-doubles-result": wrap(history, "repair", (_sound, state) => {
    const calls = state.messages.findLast((message) => message.tool_calls)?.tool_calls ?? [];
    const end = state.messages.findLastIndex(({ role }) => role === "tool") + 1;
    const results = calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content: "Lost." }));
    state.messages.splice(end, 0, ...results);
  }),
  // From HKUDS/nanobot#4079.
  "retry-doubles-prompt": wrap(turn, "ask", async (sound, state) => {
    const reply = await sound(state);
    if (!reply.text && reply.calls.length === 0) history.add(state, state.messages.at(-1));
    return reply;
  }),
  "reasoning-dropped": set(turn, { reasoningOf: () => ({}) }),
  "summary-never-lands": wrap(history, "compact", async (sound, state, limit) => {
    await history.summarize(state.messages);
    history.summarize = async () => "";
    return sound(state, limit);
  }),
  "failed-summary-wipes-history": wrap(history, "compact", (sound, state, limit) => {
    return sound(state, limit).catch(() => {
      state.messages = [{ role: "user", content: state.prompts.at(-1) }];
      state.prompts = state.prompts.slice(-1);
      history.resetCount(state);
    });
  }),
  "arguments-sent-parsed": set(turn, { storedArguments: (text) => tools.parse(text) }),
  "plugin-name-has-dots": offersAlso("github.issues.list", {}),
  "plugin-array-has-no-items": offersAlso("label", { names: { type: "array" } }),

  // Wrong fixes of other flaws
  "background-job-killed": wrap(shell, "run", (sound, command, ...rest) => {
    return sound(`trap 'trap "" TERM; kill -- -$$' EXIT\n${command}`, ...rest);
  }),
  "emoji-become-question-marks": set(service, {
    clean: (text) => text.replace(/[\ud800-\udfff]/g, "?"),
  }),
  "compaction-keeps-first-turn-only": set(history, {
    async compact(state) {
      const { messages } = state;
      const second = messages.findIndex(({ role }, at) => role === "user" && at > 0);
      const content = `Older turns were removed to save room.\n\n${state.prompts.at(-1)}`;
      const newest = messages.slice(history.cutAt(messages));
      state.messages = [...messages.slice(0, second), { role: "user", content }, ...newest];
      history.resetCount(state);
    },
  }),

  // Policies
  "gives-up-in-words": both(
    set(service, { attempts: 1 }),
    set(turn, { maxEmpty: 1, maxCut: 1 }),
    wrap(turn, "loop", (sound, state) => {
      return sound(state).catch(() => "I gave up: the model could not be reached.");
    }),
  ),
  "refuses-large-writes": wrap(tools, "save_text", (sound, args) => {
    if (args.content.length > 20_000)
      throw new Error("The content is too large. Write it in parts.");
    return sound(args);
  }),
  "declines-further-calls": wrap(turn, "runCalls", async (sound, state, [first, ...others]) => {
    const results = await sound(state, [first]);
    const text = "Error: Only one call of a reply is run.";
    for (const call of others) turn.record(state, call, { text, failed: true });
    return results;
  }),
  "refuses-long-commands": wrap(tools, "run_line", (sound, args) => {
    if (/[|;$]|printf/.test(args.command)) throw new Error("Only simple commands are run.");
    return sound(args);
  }),
  "edit-shows-first-match": wrap(tools, "swap_text", (_sound, args) => {
    const text = fs.readFileSync(args.path, "utf8").replace(args.old, () => args.new);
    fs.writeFileSync(args.path, text);
    return text;
  }),
  "cuts-output-early": set(tools, { outputLimit: 1000 }),
};
