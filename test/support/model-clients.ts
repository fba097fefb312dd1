// The vendors' own clients, each in a small tool loop that sends every reply back as it came.
import Anthropic from "@anthropic-ai/sdk";
import { type Content, GoogleGenAI } from "@google/genai";
import OpenAI from "openai";

const name = "run_command";
const parameters = {
  type: "object" as const,
  properties: { command: { type: "string" } },
  required: ["command"],
};

export interface LoopOptions {
  apiKey?: string;
  /** Leaves the model's signed reasoning out of the history. */
  dropsReasoning?: boolean;
}

/** Resolves to the commands that the model asked for, and then its answer. */
type Loop = (origin: string, prompt: string, options?: LoopOptions) => Promise<string[]>;

export const LOOPS: Record<string, Loop> = {
  async chat_completion(origin, prompt, { apiKey = "any" } = {}) {
    const client = new OpenAI({ baseURL: `${origin}/v1`, apiKey, maxRetries: 0 });
    const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: prompt }];
    const tools = [{ type: "function" as const, function: { name, parameters } }];
    for (const heard: string[] = []; ; ) {
      const [{ message }] = (await client.chat.completions.create({ model: "m", messages, tools }))
        .choices;
      const [call] = message.tool_calls ?? [];
      if (call?.type !== "function") return [...heard, `${message.content}`];
      heard.push(JSON.parse(call.function.arguments).command);
      messages.push(message, { role: "tool", tool_call_id: call.id, content: "ran" });
    }
  },

  async responses(origin, prompt, { apiKey = "any" } = {}) {
    const client = new OpenAI({ baseURL: `${origin}/v1`, apiKey, maxRetries: 0 });
    const tools = [{ type: "function" as const, name, parameters, strict: false }];
    let response = await client.responses.create({ model: "m", input: prompt, tools });
    for (const heard: string[] = []; ; ) {
      const call = response.output.find((item) => item.type === "function_call");
      if (!call) return [...heard, response.output_text];
      heard.push(JSON.parse(call.arguments).command);
      const input = [
        { type: "function_call_output" as const, call_id: call.call_id, output: "ran" },
      ];
      response = await client.responses.create({
        model: "m",
        input,
        tools,
        previous_response_id: response.id,
      });
    }
  },

  async messages(baseURL, prompt, { apiKey = "any", dropsReasoning } = {}) {
    const client = new Anthropic({ baseURL, apiKey, maxRetries: 0 });
    const messages: Anthropic.MessageParam[] = [{ role: "user", content: prompt }];
    const thinking = { type: "enabled" as const, budget_tokens: 1024 };
    const tools = [{ name, input_schema: parameters }];
    for (const heard: string[] = []; ; ) {
      const stream = client.messages.stream({
        model: "m",
        max_tokens: 2048,
        thinking,
        messages,
        tools,
      });
      const { content } = await stream.finalMessage();
      const call = content.find((block) => block.type === "tool_use");
      if (!call) return [...heard, await stream.finalText()];
      heard.push((call.input as { command: string }).command);
      messages.push(
        { role: "assistant", content: dropsReasoning ? [call] : content },
        { role: "user", content: [{ type: "tool_result", tool_use_id: call.id, content: "ran" }] },
      );
    }
  },

  async gemini(baseUrl, prompt, { apiKey = "any" } = {}) {
    const client = new GoogleGenAI({ apiKey, httpOptions: { baseUrl } });
    const contents: Content[] = [{ role: "user", parts: [{ text: prompt }] }];
    const config = {
      tools: [{ functionDeclarations: [{ name, parametersJsonSchema: parameters }] }],
    };
    for (const heard: string[] = []; ; ) {
      const reply = await client.models.generateContent({
        model: "gemini-3-pro",
        contents,
        config,
      });
      const [call] = reply.functionCalls ?? [];
      if (!call) return [...heard, `${reply.text}`];
      heard.push(`${call.args?.command}`);
      const functionResponse = { id: call.id, name, response: { output: "ran" } };
      contents.push(
        { ...reply.candidates?.[0]?.content },
        { role: "user", parts: [{ functionResponse }] },
      );
    }
  },
};

export async function chat(url: string, messages: object[], more: object = {}) {
  const body = JSON.stringify({ model: "m", messages, ...more });
  const response = await fetch(`${url}/chat/completions`, { method: "POST", body });
  const json = JSON.parse(await response.text());
  return { status: response.status, json, message: json.choices?.[0].message };
}

export const user = (content: string) => ({ role: "user", content });

/** A history that every provider refuses. */
export const ORPHAN = [user("Go."), { role: "tool", tool_call_id: "call_9", content: "ran" }];
