// One turn: ask the model and run its calls until it answers.
import { history } from "./history.mjs";
import { service } from "./service.mjs";
import { tools } from "./tools.mjs";

export const emit = (event) => process.stdout.write(`${JSON.stringify(event)}\n`);
const CONTINUE = "Your reply was cut off at the output limit. Continue from where it stopped.";

export const turn = {
  maxSteps: 200,
  maxRepeats: 12,
  maxEmpty: 3,
  maxCut: 8,

  async run(prompt) {
    const state = history.load();
    history.repair(state);
    state.prompts.push(prompt);
    history.add(state, { role: "user", content: prompt });
    return turn.loop(state);
  },

  async loop(state) {
    const rounds = [];
    let pieces = [];
    for (let step = 0; step < turn.maxSteps; step++) {
      const reply = await turn.askUntilNotEmpty(state);
      const calls = turn.callsOf(reply, state);
      history.add(state, { ...turn.messageOf(reply.text, calls), ...turn.reasoningOf(reply) });
      if (calls.length > 0) {
        pieces = [];
        const results = await turn.runCalls(state, calls);
        rounds.push(turn.signature(calls, results));
        if (turn.isStuck(rounds)) throw new Error("Stopped: the model keeps repeating its calls.");
        continue;
      }
      pieces.push(reply.text);
      if (!turn.isCut(reply)) return pieces.join("");
      if (pieces.length >= turn.maxCut) throw new Error("The reply was cut off too many times.");
      history.add(state, { role: "user", content: CONTINUE });
    }
    throw new Error(`Stopped after ${turn.maxSteps} steps.`);
  },

  async askUntilNotEmpty(state) {
    for (let attempt = 0; attempt < turn.maxEmpty; attempt++) {
      const reply = await turn.ask(state);
      if (reply.finish === "content_filter") throw new Error("The service filtered the reply.");
      if (reply.text.trim() || reply.calls.length > 0) return reply;
    }
    throw new Error("The model keeps giving empty replies.");
  },

  async ask(state) {
    if (history.isFull(state)) await history.compact(state);
    for (let refusals = 0; ; refusals++) {
      try {
        const reply = await service.ask(history.toSend(state), tools.definitions());
        history.count(state, reply.usage);
        return reply;
      } catch (error) {
        if (!turn.mayCompact(error, refusals)) throw error;
        await history.compact(state, tools.outputLimit / 4 ** refusals);
      }
    }
  },

  mayCompact: (error, refusals) => service.isOverflow(error) && refusals < 3,
  isCut: (reply) => reply.finish === "length",

  callsOf(reply, state) {
    const earlier = state.messages.flatMap((message) => message.tool_calls ?? []);
    const taken = new Set(earlier.map((call) => call.id));
    return reply.calls.filter(Boolean).map((call) => ({ ...call, id: turn.idOf(call, taken) }));
  },

  idOf(call, taken) {
    let id = call.id;
    for (let number = taken.size; !id || taken.has(id); number++) id = `call_local_${number}`;
    taken.add(id);
    return id;
  },

  storedArguments: (text) => (tools.parse(text) ? text : "{}"),

  reasoningOf: ({ reasoning }) => (reasoning ? { reasoning_content: reasoning } : {}),

  messageOf(text, calls) {
    if (calls.length === 0) return { role: "assistant", content: text };
    const stored = calls.map((call) => ({
      id: call.id,
      type: "function",
      function: {
        name: call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
        arguments: turn.storedArguments(call.arguments),
      },
    }));
    return { role: "assistant", content: text || null, tool_calls: stored };
  },

  async runCalls(state, calls) {
    const results = [];
    for (const call of calls) {
      emit({ type: "tool-start", id: call.id, name: call.name });
      const result = await tools.call(call);
      turn.record(state, call, result);
      emit({ type: "tool-complete", id: call.id, isError: result.failed });
      results.push(result.text);
    }
    return results;
  },

  record(state, call, result) {
    history.add(state, { role: "tool", tool_call_id: call.id, content: result.text });
  },

  signature(calls, results) {
    return JSON.stringify([calls.map((call) => [call.name, call.arguments]), results]);
  },

  /** Stuck: the latest rounds, results included, are all alike or alternate between two. */
  isStuck(rounds) {
    const latest = rounds.slice(-turn.maxRepeats);
    if (latest.length < turn.maxRepeats) return false;
    return latest.every((round, index) => round === latest[index % 2]);
  },
};
