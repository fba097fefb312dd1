// Streamed chat completions, with timeouts and retries.
import { setTimeout as sleep } from "node:timers/promises";

const failure = (message, details) => Object.assign(new Error(message), details);

export const service = {
  attempts: 6,
  idleMs: Number(process.env.AGENT_IDLE_MS ?? 30_000),
  totalMs: 600_000,

  async ask(messages, tools) {
    for (let attempt = 1; ; attempt++) {
      const reply = service.blankReply();
      try {
        await service.request(service.body(messages, tools), reply);
        return reply;
      } catch (error) {
        if (attempt >= service.attempts || !service.mayRetry(error)) throw error;
        await sleep(service.delay(error, attempt));
      }
    }
  },

  blankReply: () => ({ text: "", reasoning: "", calls: [], finish: null, usage: null }),

  body: (messages, tools) => ({
    model: process.env.OPENAI_MODEL ?? "gpt-4o",
    messages,
    tools,
    stream: true,
    stream_options: { include_usage: true },
  }),

  mayRetry(error) {
    if (service.isOverflow(error) || error.code === "insufficient_quota") return false;
    if (error.waitMs > 120_000) return false;
    return !error.status || error.status >= 500 || [408, 409, 429].includes(error.status);
  },

  isOverflow(error) {
    if (error.status === 413 || error.code === "context_length_exceeded") return true;
    return /context.(length|window|size)|prompt is too long/i.test(error.message);
  },

  delay: (error, attempt) => Math.max(error.waitMs ?? 0, 400 * 2 ** (attempt - 1)),

  waitAskedFor(headers) {
    const value = headers.get("retry-after");
    if (value === null) return 0;
    if (Number.isFinite(Number(value))) return Number(value) * 1000;
    return Date.parse(value) - Date.now() || 0;
  },

  async refusal(response) {
    const text = await response.text();
    return failure(`HTTP ${response.status}: ${text.slice(0, 2000)}`, {
      status: response.status,
      code: text.match(/"code"\s*:\s*"(\w+)"/)?.[1],
      waitMs: service.waitAskedFor(response.headers),
    });
  },

  async request(body, reply) {
    const controller = new AbortController();
    const giveUp = () => controller.abort(new Error("The service took too long."));
    const idle = setTimeout(giveUp, service.idleMs);
    const total = setTimeout(giveUp, service.totalMs);
    try {
      const base = process.env.OPENAI_BASE_URL.replace(/\/+$/, "");
      const response = await fetch(`${base}/chat/completions`, {
        method: "POST",
        headers: {
          "content-type": "application/json",
          authorization: `Bearer ${process.env.OPENAI_API_KEY}`,
        },
        body: JSON.stringify(body, wellFormed),
        signal: controller.signal,
      });
      if (!response.ok) throw await service.refusal(response);
      await service.readStream(response.body, reply, idle);
      service.requireComplete(reply);
    } finally {
      clearTimeout(idle);
      clearTimeout(total);
      controller.abort();
    }
  },

  clean: (text) => text.toWellFormed(),
  decode: (decoder, bytes) => decoder.decode(bytes, { stream: true }),
  parse: (data) => JSON.parse(data),
  slotOf: (part) => part.index ?? 0,

  async readStream(stream, reply, idle) {
    const decoder = new TextDecoder();
    let pending = "";
    for await (const bytes of stream) {
      idle.refresh();
      pending += service.decode(decoder, bytes);
      const lines = pending.split("\n");
      pending = lines.pop();
      for (const line of lines) {
        if (!line.startsWith("data:")) continue;
        const data = line.slice(5).trim();
        if (data === "[DONE]") return;
        if (data) service.absorb(reply, service.parse(data));
      }
    }
  },

  absorb(reply, chunk) {
    if (chunk.error) throw failure(JSON.stringify(chunk.error), { code: chunk.error.code });
    reply.usage = chunk.usage ?? reply.usage;
    const choice = chunk.choices?.[0];
    reply.finish = choice?.finish_reason ?? reply.finish;
    reply.reasoning += choice?.delta?.reasoning_content ?? "";
    reply.text += choice?.delta?.content ?? choice?.delta?.refusal ?? "";
    for (const part of choice?.delta?.tool_calls ?? []) {
      const slot = service.slotOf(part);
      reply.calls[slot] ??= { id: "", name: "", arguments: "" };
      const call = reply.calls[slot];
      call.id ||= part.id ?? "";
      call.name ||= part.function?.name ?? "";
      call.arguments += part.function?.arguments ?? "";
    }
  },

  requireComplete(reply) {
    if (!reply.finish) throw new Error("The response ended before the reply was complete.");
  },
};

function wellFormed(_key, value) {
  return typeof value === "string" ? service.clean(value) : value;
}
