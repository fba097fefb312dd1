/** The agent's side of the model's service. The client retries rate limits, server errors and lost connections. */
import { isObject, parseJson } from "@dhelix-e2e/base";
import OpenAI from "openai";
import { type Call, type Reply, readCompletion } from "./completion.ts";
import type { LoopSettings } from "./serve.ts";

export type Message = OpenAI.ChatCompletionMessageParam;
export type { Call, Reply };

type Tools = OpenAI.ChatCompletionTool[];

/** Takes "maximum context length is 8192 tokens" and "prompt is too long", from services that send no code. */
const TOO_LONG = /context (?:length|window)|too long/i;

export function isTooLong(error: unknown): boolean {
  if (!(error instanceof OpenAI.BadRequestError)) return false;
  return error.code === "context_length_exceeded" || TOO_LONG.test(error.message);
}

/** A service may refuse a history that holds broken JSON, even though its own model wrote it. */
function withValidArguments(call: Call): Call {
  if (isObject(parseJson(call.function.arguments))) return call;
  return { ...call, function: { ...call.function, arguments: "{}" } };
}

/** A reply as the history keeps it. */
export function messageOfReply({ text, calls, reasoning }: Reply): Message {
  return {
    role: "assistant",
    content: text,
    ...reasoning,
    ...(calls.length > 0 && { tool_calls: calls.map(withValidArguments) }),
  };
}

export const isEmpty = ({ text, calls }: Reply): boolean => text === "" && calls.length === 0;

export class Model {
  private readonly client = new OpenAI();

  constructor(private readonly settings: LoopSettings) {}

  /** An empty reply is a slip of the service more often than an answer, so it is asked for once more. */
  async ask(messages: Message[], signal: AbortSignal, tools?: Tools): Promise<Reply> {
    const first = await this.request(messages, signal, tools);
    return isEmpty(first) ? this.request(messages, signal, tools) : first;
  }

  private async request(messages: Message[], signal: AbortSignal, tools?: Tools): Promise<Reply> {
    const { completions } = this.client.chat;
    const { maxTokens, stream } = this.settings;
    const model = process.env.OPENAI_MODEL ?? "";
    const body = { model, messages, tools, max_completion_tokens: maxTokens };
    const asked = stream ? { ...body, stream, stream_options: { include_usage: true } } : body;
    // The client's own reader of streams takes only the forms that OpenAI sends.
    const response = await completions.create(asked, { signal }).asResponse();
    return readCompletion(await response.text(), Boolean(stream));
  }
}
