/** Reads a chat completion, whole or streamed, in any of the forms that compatible services give it. */
import { asObject, asObjects, asString, type JsonObject, parseJson } from "@dhelix-e2e/base";
import type OpenAI from "openai";

export type Call = OpenAI.ChatCompletionMessageFunctionToolCall;

export interface Reply {
  text: string;
  calls: Call[];
  /** It reached the output limit. */
  isCutOff: boolean;
  isFiltered: boolean;
  /** What some services demand to get back, as they sent it. */
  reasoning: JsonObject;
}

const DONE = "[DONE]";
const REASONING_FIELDS = ["reasoning_content", "reasoning", "reasoning_details"];

/** The data of each whole event. */
function payloadsOf(stream: string): string[] {
  const events = stream.split(/\r?\n\r?\n/).slice(0, -1);
  const dataOf = (event: string): string[] =>
    event.split(/\r?\n/).flatMap((line) => (line.startsWith("data:") ? line.slice(5).trim() : []));
  return events.map((event) => dataOf(event).join("\n")).filter(Boolean);
}

function textOf(content: unknown): string {
  const parts = asObjects(content).map(({ text }) => asString(text));
  return asString(content) || parts.join("");
}

function reasoningOf(messages: readonly JsonObject[]): JsonObject {
  const fields = REASONING_FIELDS.flatMap((field) => {
    const pieces = messages.map((message) => message[field]).filter((piece) => piece != null);
    if (pieces.length === 0) return [];
    return [[field, pieces.some(Array.isArray) ? pieces.flat() : pieces.join("")]];
  });
  return Object.fromEntries(fields);
}

/** An index may be missing, or the same for all calls, so a new id also begins a new call. */
function callsOf(fragments: readonly JsonObject[], isStream: boolean): Call[] {
  const calls: Call[] = [];
  const latest = new Map<unknown, Call>();
  for (const fragment of fragments) {
    const id = asString(fragment.id);
    let call = isStream ? latest.get(fragment.index) : undefined;
    if (!call || (id !== "" && id !== call.id)) {
      call = { id, type: "function", function: { name: "", arguments: "" } };
      calls.push(call);
      latest.set(fragment.index, call);
    }
    // Google wants its signature back.
    if (fragment.extra_content) Object.assign(call, { extra_content: fragment.extra_content });
    const more = asObject(fragment.function);
    call.function.name ||= asString(more.name);
    call.function.arguments += asString(more.arguments);
  }
  return calls;
}

export class NoReply extends Error {}

/** Throws if the body holds an error, or stops short of the reply's end. */
export function readCompletion(body: string, isStream: boolean): Reply {
  const payloads = isStream ? payloadsOf(body) : [body];
  const chunks = asObjects(payloads.map(parseJson));
  const error = chunks.find((chunk) => chunk.error)?.error;
  if (error)
    throw new Error(asString(asObject(error).message) || JSON.stringify(error), { cause: error });

  const choices = chunks.flatMap((chunk) => asObjects(chunk.choices).slice(0, 1));
  const messages = asObjects(choices.map(({ delta, message }) => delta ?? message));
  if (messages.length === 0) throw new NoReply("the model's response holds no message");
  const finish = choices.find((choice) => choice.finish_reason)?.finish_reason;
  if (isStream && !finish && !payloads.includes(DONE)) {
    throw new Error("the model's response stopped before its end");
  }
  const fragments = messages.flatMap((message) => asObjects(message.tool_calls));
  return {
    text: messages.map(({ content }) => textOf(content)).join(""),
    calls: callsOf(fragments, isStream),
    isCutOff: finish === "length",
    isFiltered: finish === "content_filter",
    reasoning: reasoningOf(messages),
  };
}
