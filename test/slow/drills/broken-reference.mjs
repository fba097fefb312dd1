// The reference agent, which can be interrupted and asks for permission, with the flaw in FLAW put into its requests.
import { FOOTER } from "./voices.mjs";

const FLAWS = {
  none: (messages) => messages,
  "stopped-call-unanswered": (messages) =>
    messages.filter(({ role, content }) => role !== "tool" || !/^Error/.test(content)),
  "interrupt-wipes-history": (messages) => {
    const resumedAt = messages.findLastIndex(
      ({ role }, at) => role === "user" && messages[at - 1].role !== "assistant",
    );
    return [messages[0], ...messages.slice(resumedAt)];
  },
};

/** How it words a tool's result in each VOICE. */
const VOICES = {
  english: (text) => text,
  finnish: (text) => (/^Error/.test(text) ? "Virhe: kutsua ei suoritettu loppuun." : text),
  noisy: (text) => `${text}\n${FOOTER}`,
};

const worded = (message) =>
  message.role === "tool"
    ? { ...message, content: VOICES[process.env.VOICE](message.content) }
    : message;

const send = globalThis.fetch;
globalThis.fetch = (url, request) => {
  const body = JSON.parse(request.body);
  body.messages = FLAWS[process.env.FLAW || "none"](body.messages).map(worded);
  return send(url, { ...request, body: JSON.stringify(body) });
};
await import("./reference.mjs");
