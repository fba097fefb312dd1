// The reference agent, which can be interrupted and asks for permission, with the flaw in FLAW put into its requests.
const isUser = (message) => message?.role === "user";

const FLAWS = {
  "stopped-call-unanswered": (messages) =>
    messages.filter(({ role, content }) => role !== "tool" || !/^Error/.test(content)),
  "interrupt-wipes-history": (messages) => {
    const wasInterrupted = isUser(messages.at(-1)) && messages.at(-2).role !== "assistant";
    return wasInterrupted ? [messages[0], messages.at(-1)] : messages;
  },
};

const send = globalThis.fetch;
globalThis.fetch = (url, request) => {
  const body = JSON.parse(request.body);
  body.messages = FLAWS[process.env.FLAW](body.messages);
  return send(url, { ...request, body: JSON.stringify(body) });
};
await import("./reference.mjs");
