/** The agent's side of the model's service. The client retries rate limits, server errors and lost connections. */
import { addAbortListener } from "node:events";
import { isObject, parseJson } from "@dhelix-e2e/base";
import { failureKindOf } from "@dhelix-e2e/fixtures/wire";
import OpenAI, { type APIError } from "openai";
import { type Call, type Reply, readCompletion } from "./completion.ts";
import type { LoopSettings } from "./serve.ts";

export type Message = OpenAI.ChatCompletionMessageParam;
export type { Call, Reply };

type Tools = OpenAI.ChatCompletionTool[];

/** OpenAI's client drops the body of an error unless it has an `error` field, and with it the service's reason. */
class Client extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    const isBare = isObject(body) && body.error === undefined;
    return super.makeStatusError(status, isBare ? { error: body } : body, text, headers);
  }
}

/** Each service has words of its own for this, and may send them within a stream. */
export function isTooLong(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { status = 200, error: said } =
    error instanceof OpenAI.APIError ? error : { error: error.cause };
  const failure = { finish: "error", error: error.message } as const;
  return failureKindOf({ status, json: { error: said } }, failure) === "too_long";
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
  private readonly client = new Client();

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
    const answered = completions.create(asked, { signal }).asResponse();
    // The client does not look at the signal while it waits to try again.
    const response = await new Promise<Response>((resolve, reject) => {
      const listener = addAbortListener(signal, () => reject(signal.reason));
      answered.then(resolve, reject).finally(() => listener[Symbol.dispose]());
    });
    return readCompletion(await response.text(), Boolean(stream));
  }
}
