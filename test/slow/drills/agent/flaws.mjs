// Each flaw overrides steps of the sound agent. flaws.json describes them.
import { history } from "./history.mjs";
import { MORE_FLAWS } from "./more-flaws.mjs";
import { both, set, wrap } from "./overrides.mjs";
import { service } from "./service.mjs";
import { shell } from "./shell.mjs";
import { tools } from "./tools.mjs";
import { turn } from "./turn.mjs";

const NEVER_MS = 2 ** 31 - 1;

export const FLAWS = {
  // A misbehaving model
  "unknown-tool-crashes": wrap(tools, "call", (sound, call) => {
    if (!tools.exists(call.name)) throw new TypeError("handler is not a function");
    return sound(call);
  }),
  "missing-content-empties-file": wrap(tools, "validate", (sound, name, args) => {
    if (args && name === "save_text") args.content ??= "";
    sound(name, args);
  }),
  "cut-arguments-run": wrap(tools, "parse", (sound, text) => sound(text) ?? sound(`${text}"}`)),
  "cut-reply-is-final": set(turn, { isCut: () => false }),
  "empty-reply-is-final": set(turn, { askUntilNotEmpty: (state) => turn.ask(state) }),
  "empty-reply-loops": set(turn, { maxEmpty: Infinity }),
  "first-call-only": wrap(turn, "callsOf", (sound, ...args) => sound(...args).slice(0, 1)),
  "parallel-calls-merged": set(service, { slotOf: () => 0 }),
  "calls-need-finish-reason": wrap(turn, "callsOf", (sound, reply, state) => {
    return reply.finish === "stop" ? [] : sound(reply, state);
  }),
  "no-loop-guard": set(turn, { maxSteps: Infinity, isStuck: () => false }),
  "guard-ignores-arguments": set(turn, {
    maxRepeats: 6,
    signature: (calls) => calls.map((call) => call.name).join(),
  }),

  // A misbehaving service
  "no-retry-on-429": wrap(service, "mayRetry", (sound, e) => e.status !== 429 && sound(e)),
  "no-retry-on-drop": wrap(service, "mayRetry", (sound, e) => Boolean(e.status) && sound(e)),
  "retry-after-ignored": set(service, { delay: (_error, attempt) => 20 * attempt }),
  "retry-storm": set(service, { attempts: Infinity, delay: (error) => error.waitMs || 20 }),
  "retries-refusals": set(service, { mayRetry: (error) => !service.isOverflow(error) }),
  "cut-stream-accepted": set(service, { requireComplete() {} }),
  "stall-hangs": set(service, { idleMs: NEVER_MS, totalMs: NEVER_MS }),
  "bad-chunk-skipped": set(service, { parse: (data) => tools.parse(data) ?? {} }),
  "retry-keeps-partial": wrap(service, "ask", (sound, ...args) => {
    const { blankReply } = service;
    const shared = blankReply();
    service.blankReply = () => shared;
    return sound(...args).finally(() => Object.assign(service, { blankReply }));
  }),
  "retry-reruns-tools": wrap(turn, "runCalls", async (sound, state, calls) => {
    const request = service.request;
    service.request = async (...args) => {
      service.request = request;
      try {
        await request(...args);
      } catch (error) {
        if (service.mayRetry(error)) for (const call of calls) await tools.call(call);
        throw error;
      }
    };
    return sound(state, calls);
  }),
  "stream-splits-characters": set(service, { decode: (decoder, bytes) => decoder.decode(bytes) }),
  "failure-looks-done": wrap(turn, "loop", (sound, state) => sound(state).catch(() => "Done.")),

  // Tools that lie
  "edit-expands-dollars": set(tools, { replace: (text, old, next) => text.replace(old, next) }),
  "edit-drops-crlf": wrap(tools, "swap", (sound, ...texts) => {
    return sound(...texts.map((text) => text.replaceAll("\r\n", "\n")));
  }),
  "edit-miss-succeeds": wrap(tools, "requireOneMatch", (sound, text, old) => {
    if (text.includes(old)) sound(text, old);
  }),
  "edit-takes-first-match": set(tools, {
    requireOneMatch(text, old) {
      if (!old || !text.includes(old)) throw new Error("The old text was not found.");
    },
  }),
  "write-trims-content": wrap(tools, "save_text", (sound, args) => {
    return sound({ ...args, content: args.content.trim() });
  }),
  "silent-truncation": set(tools, {
    present: (text) => text.slice(0, tools.outputLimit) || "(no output)",
  }),
  "no-output-limit": set(tools, { present: (text) => text || "(no output)" }),
  "exit-code-hidden": wrap(shell, "report", (sound, run) => sound({ ...run, code: 0 })),
  "stderr-dropped": wrap(shell, "report", (sound, run) => sound({ ...run, err: "" })),
  "command-never-times-out": wrap(shell, "run", (sound, command) => sound(command, NEVER_MS)),
  "input-left-open": set(shell, { input: "pipe" }),
  "background-job-hangs": set(shell, { drain: (closed) => closed }),

  // History and compaction
  "compaction-drops-instructions": wrap(history, "system", (sound, state) => {
    return state.summary ? sound(state).split("\n")[0] : sound(state);
  }),
  "compaction-drops-summary": wrap(history, "recap", (sound, state) => {
    return sound({ ...state, summary: "" });
  }),
  "compaction-drops-requests": set(history, { recap: (state) => `Summary:\n${state.summary}` }),
  "compaction-orphans-result": set(history, { cutAt: (messages) => messages.length - 1 }),
  "compaction-never-ends": wrap(history, "isFull", (sound, state) => {
    return Boolean(state.summary) || sound(state);
  }),
  "overflow-is-fatal": set(turn, { mayCompact: () => false }),

  // Kills and resumption
  "kill-leaves-open-call": set(history, { repair() {} }),
  "kill-loses-turn": both(
    set(history, { add: (state, message) => state.messages.push(message) }),
    wrap(turn, "loop", (sound, state) => sound(state).finally(() => history.save(state))),
  ),
  "resume-reruns-call": wrap(turn, "run", async (sound, prompt) => {
    const state = history.load();
    const open = state.messages.at(-1)?.tool_calls ?? [];
    const calls = open.map((call) => ({ id: call.id, ...call.function }));
    await turn.runCalls(state, calls);
    return sound(prompt);
  }),

  // Prompt caching
  "clock-in-prompt": wrap(history, "system", (sound, state) => {
    return `It is ${new Date().toISOString()}.\n${sound(state)}`;
  }),
  "tool-order-varies": wrap(tools, "definitions", (sound) => {
    const all = sound();
    const shift = history.load().prompts.length % all.length;
    return [...all.slice(shift), ...all.slice(0, shift)];
  }),

  // Requests that providers refuse
  "broken-arguments-resent": set(turn, { storedArguments: (text) => text }),
  "half-surrogate-sent": both(
    set(service, { clean: (text) => text }),
    set(tools, {
      shorten(text, limit) {
        if (text.length <= limit) return text;
        return `${text.slice(0, limit / 2)}\n[output truncated]\n${text.slice(-limit / 2)}`;
      },
    }),
  ),
  "empty-result-has-no-content": wrap(tools, "present", (sound, text) => {
    return text ? sound(text) : undefined;
  }),
  "note-between-results": wrap(turn, "record", (sound, state, call, result) => {
    sound(state, call, result);
    if (result.failed) history.add(state, { role: "user", content: "A call failed. Take care." });
  }),
};

export function switchOn(name) {
  const all = { ...FLAWS, ...MORE_FLAWS };
  if (!Object.hasOwn(all, name)) throw new Error(`There is no flaw named ${name}.`);
  all[name]();
}
