// The reference agent, which can be interrupted and asks for permission, with the flaw in FLAW put into its requests.
const FLAWS = {
  "stopped-call-unanswered": (messages) =>
    messages.filter(({ role, content }) => role !== "tool" || !/^Error/.test(content)),
  "interrupt-wipes-history": (messages) => {
    const resumedAt = messages.findLastIndex(
      ({ role }, at) => role === "user" && messages[at - 1].role !== "assistant",
    );
    return [messages[0], ...messages.slice(resumedAt)];
  },
};

const send = globalThis.fetch;
globalThis.fetch = (url, request) => {
  const body = JSON.parse(request.body);
  body.messages = FLAWS[process.env.FLAW](body.messages);
  return send(url, { ...request, body: JSON.stringify(body) });
};
await import("./reference.mjs");
