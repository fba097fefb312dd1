// What a loopback model answers with, and looks for in a request.
import type { Item, ModelReply } from "../../../packages/fixtures/src/conversation.ts";

let calls = 0;

export const say = (text: string): ModelReply => ({
  items: [{ kind: "assistant", text }],
  finish: "stop",
});

export const call = (name: string, args: object): ModelReply => ({
  items: [{ kind: "tool_call", id: `call_${calls++}`, name, arguments: JSON.stringify(args) }],
  finish: "tool_calls",
});

export const resultsIn = (items: Item[]) =>
  items.flatMap((item) => (item.kind === "tool_result" ? [item.text] : []));

export const holds = (items: Item[], text: string) =>
  items.some((item) => item.kind === "user" && item.text.includes(text));
