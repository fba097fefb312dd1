import { existsSync, readFileSync } from "node:fs";
import { messageOf } from "@dhelix-e2e/base/errors";
import { isObject, type JsonObject, parseJson } from "@dhelix-e2e/base/json";
import type OpenAI from "openai";
import { loadHistory, missingResults, saveHistory } from "./saved.ts";
import { TOOLS } from "./tools.ts";
import type { User } from "./user.ts";

type Message = OpenAI.ChatCompletionMessageParam;

export interface LoopSettings {
  maxTokens: number;
  maxContextTokens: number;
  stream: boolean;
}

const CHARACTERS_PER_TOKEN = 4;
const MAX_RESULT_LENGTH = 60_000;
const DROPPED = "(output dropped to save context)";

const TOOL_SPECS: OpenAI.ChatCompletionFunctionTool[] = Object.entries(TOOLS).map(
  ([name, { description, parameters }]) => {
    const properties = Object.entries(parameters).map(([key, about]) => [
      key,
      { type: "string", description: about },
    ]);
    const schema = {
      type: "object",
      properties: Object.fromEntries(properties),
      required: Object.keys(parameters),
    };
    return { type: "function", function: { name, description, parameters: schema } };
  },
);

function systemPrompt(): string {
  const lines = [
    "You are a coding agent. Do what the user asks by calling tools, then answer in a few words.",
    "Read a file before you edit it. Check your work by running it.",
    `Working directory: ${process.cwd()}`,
  ];
  if (existsSync("DHELIX.md")) {
    lines.push("", "Project instructions, from DHELIX.md:", readFileSync("DHELIX.md", "utf8"));
  }
  return lines.join("\n");
}

async function execute(call: { name: string; arguments: string }, user: User): Promise<string> {
  const { name, arguments: json } = call;
  const tool = Object.hasOwn(TOOLS, name) ? TOOLS[name] : undefined;
  if (!tool) throw new Error(`there is no tool named ${name}`);
  const args = parseJson(json);
  // Node words its own JSON errors differently in each version, which a strict replay would notice.
  if (!isObject(args)) throw new Error(`the arguments of ${name} are not a JSON object`);
  if (!(await user.permits(call))) throw new Error("the user denied this call");
  return tool.run((key) => {
    const value = args[key];
    if (typeof value !== "string") throw new Error(`${name} needs the text argument "${key}"`);
    return value;
  }, user.signal);
}

/** The plainest loop that works: ask the model, run its tools, and repeat until it only talks. */
export class ReferenceLoop {
  private readonly history: Message[] = [];

  constructor(
    private readonly client: OpenAI,
    private readonly model: string,
    private readonly settings: LoopSettings,
    private readonly report: (event: JsonObject) => void,
  ) {}

  async turn(prompt: string, user: User): Promise<{ text: string; iterations: number }> {
    const system: Message = { role: "system", content: systemPrompt() };
    if (user.keepAs && this.history.length === 0) this.history.push(...loadHistory(user.keepAs));
    this.remember(user, ...missingResults(this.history), { role: "user", content: prompt });
    for (let iterations = 1; ; iterations++) {
      const first = await this.ask(system, user);
      // An empty reply is a slip of the model's service more often than an answer, so it is asked once more.
      const { content, tool_calls: requested } =
        first.content || first.tool_calls?.length ? first : await this.ask(system, user);
      const calls = (requested ?? []).filter((call) => call.type === "function");
      this.remember(user, {
        role: "assistant",
        content: content ?? "",
        ...(calls.length > 0 && { tool_calls: calls }),
      });
      if (calls.length === 0) return { text: content ?? "", iterations };
      for (const call of calls) await this.runTool(call, user);
    }
  }

  private remember({ keepAs }: User, ...messages: Message[]): void {
    this.history.push(...messages);
    if (keepAs) saveHistory(keepAs, this.history);
  }

  private async ask(system: Message, { signal }: User): Promise<OpenAI.ChatCompletionMessage> {
    this.fitContext();
    const request = {
      model: this.model,
      messages: [system, ...this.history],
      tools: TOOL_SPECS,
      max_completion_tokens: this.settings.maxTokens,
    };
    const completion = this.settings.stream
      ? await this.client.chat.completions
          .stream({ ...request, stream_options: { include_usage: true } }, { signal })
          .finalChatCompletion()
      : await this.client.chat.completions.create(request, { signal });
    const message = completion.choices?.[0]?.message;
    if (!message) throw new Error("the model's response holds no message");
    return message;
  }

  private async runTool(
    { id, function: call }: OpenAI.ChatCompletionMessageFunctionToolCall,
    user: User,
  ): Promise<void> {
    user.signal.throwIfAborted();
    this.report({ type: "tool-start", id, name: call.name });
    const { text, isError } = await execute(call, user).then(
      (output) => ({ text: output, isError: false }),
      (error: unknown) => ({ text: `Error: ${messageOf(error)}`, isError: true }),
    );
    this.report({ type: "tool-complete", id, name: call.name, isError });
    this.remember(user, {
      role: "tool",
      tool_call_id: id,
      content: text.slice(0, MAX_RESULT_LENGTH),
    });
  }

  /** Gives up the oldest tool outputs first; what was asked and said always stays. */
  private fitContext(): void {
    let excess =
      JSON.stringify(this.history).length - this.settings.maxContextTokens * CHARACTERS_PER_TOKEN;
    for (const message of this.history.slice(0, -1)) {
      if (excess <= 0) return;
      if (message.role !== "tool" || message.content.length <= DROPPED.length) continue;
      excess -= message.content.length - DROPPED.length;
      message.content = DROPPED;
    }
  }
}
