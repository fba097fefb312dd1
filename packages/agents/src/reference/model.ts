/** The agent's side of the model's service. The client retries rate limits, server errors and lost connections. */
import { addAbortListener } from "node:events";
import { asObject, isObject, parseJson } from "@dhelix-e2e/base";
import { failureKindOf } from "@dhelix-e2e/fixtures/wire";
import OpenAI, { type APIError } from "openai";
import { type Call, NoReply, type Reply, readCompletion } from "./completion.ts";
import type { LoopSettings } from "./serve.ts";

export type Message = OpenAI.ChatCompletionMessageParam;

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

/** The client tries again after any 429, unless a header tells it not to. */
async function fetchOnceIfSpent(...request: Parameters<typeof fetch>): Promise<Response> {
  const response = await fetch(...request);
  if (response.status !== 429 || response.headers.has("retry-after")) return response;
  const { status } = response;
  const text = await response.text();
  const headers = new Headers(response.headers);
  const kind = failureKindOf(
    { status, json: asObject(parseJson(text)) },
    { finish: "error", error: text },
  );
  if (kind === "quota") headers.set("x-should-retry", "false");
  return new Response(text, { status, headers });
}

/** Each service has words of its own for this, and may send them within a stream. */
export function isTooLong(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { status = 200, error: said } =
    error instanceof OpenAI.APIError ? error : { error: error.cause };
  const failure = { finish: "error", error: error.message } as const;
  return failureKindOf({ status, json: { error: said } }, failure) === "too_long";
}

/** A service may refuse a history that holds broken JSON or an odd name, even though its own model wrote it. */
function madeValid(call: Call): Call {
  const name = call.function.name.replace(/[^\w-]/g, "_");
  const isValid = isObject(parseJson(call.function.arguments));
  return { ...call, function: { name, arguments: isValid ? call.function.arguments : "{}" } };
}

/** A reply as the history keeps it. */
export function messageOfReply({ text, calls, reasoning }: Reply): Message {
  return {
    role: "assistant",
    content: text,
    ...reasoning,
    ...(calls.length > 0 && { tool_calls: calls.map(madeValid) }),
  };
}

export const isEmpty = ({ text, calls }: Reply): boolean =>
  text.trim() === "" && calls.length === 0;

export class Model {
  private readonly client = new Client({ fetch: fetchOnceIfSpent });

  constructor(private readonly settings: LoopSettings) {}

  /** A reply that is empty or cannot be read is most often a slip of the service, so it is asked for once more. */
  async ask(messages: Message[], signal: AbortSignal, tools?: Tools): Promise<Reply> {
    const first = await this.request(messages, signal, tools).catch((error: unknown) => {
      if (!(error instanceof NoReply)) throw error;
    });
    return first && !isEmpty(first) ? first : this.request(messages, signal, tools);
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
