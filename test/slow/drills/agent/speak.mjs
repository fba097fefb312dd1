// Puts a voice of voices.mjs on all that leaves the agent, after any flaw has had its effect.
import { history } from "./history.mjs";
import { both, wrap } from "./overrides.mjs";
import { service } from "./service.mjs";
import { turn } from "./turn.mjs";
import { BANNER, FINNISH_TOOLS, FOOTER, inFinnish, withFinnishName } from "./voices.mjs";

const ENGLISH_TOOLS = new Map(Object.entries(FINNISH_TOOLS).map((names) => names.reverse()));

const withMessages = (change) =>
  wrap(service, "body", (sound, messages, tools) => sound(messages.map(change), tools));

function finnishMessage(message) {
  const { role, content, tool_calls: calls } = message;
  if (role === "assistant") return { ...message, tool_calls: calls?.map(withFinnishName) };
  if (typeof content !== "string" || history.load().prompts.includes(content)) return message;
  return { ...message, content: inFinnish(content) };
}

export const VOICES = {
  english() {},
  finnish: both(
    withMessages(finnishMessage),
    wrap(service, "body", (sound, messages, tools) => sound(messages, tools?.map(withFinnishName))),
    wrap(service, "absorb", (sound, reply, chunk) => {
      sound(reply, chunk);
      for (const call of reply.calls.filter(Boolean))
        call.name = ENGLISH_TOOLS.get(call.name) ?? call.name;
    }),
    wrap(turn, "run", (sound, prompt) =>
      sound(prompt).then(
        // What the model said is not the agent's to word.
        (text) => (history.load().messages.at(-1)?.content === text ? text : inFinnish(text)),
        (error) => Promise.reject(new Error(inFinnish(error.message))),
      ),
    ),
  ),
  noisy: both(
    () => console.error(BANNER),
    wrap(turn, "run", async (sound, prompt) => `${BANNER}\n${await sound(prompt)}`),
    withMessages((message) =>
      message.role === "tool" && message.content
        ? { ...message, content: `${message.content}\n${FOOTER}` }
        : message,
    ),
  ),
};
