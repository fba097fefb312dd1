import { existsSync, readFileSync } from "node:fs";
import { messageOf } from "@dhelix-e2e/base";
import type { Call, Reply } from "./completion.ts";
import { dropOldOutputs, loadHistory, missingResults, saveHistory, summarised } from "./history.ts";
import { isEmpty, isTooLong, type Message, type Model, messageOfReply } from "./model.ts";
import { type LoopSettings, report, type User } from "./serve.ts";
import { chooseModel } from "./settings.ts";
import { TASK_TOOL, type Toolbox } from "./toolbox.ts";
import { keepStart, type Output, type Tool, textTool } from "./tools.ts";

const MAX_RESULT_LENGTH = 60_000;
const NO_ANSWER = "(The model gave no answer.)";
const CUT_OFF = "\n\n(The reply was cut off at the output limit. Ask me to go on.)";

type Outcome = Output & { isError?: boolean };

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

/** The plainest loop that is sound: ask the model, run its tools, and repeat until it only talks. */
export class ReferenceLoop {
  private history: Message[] = [];

  constructor(
    private readonly model: Model,
    private readonly settings: LoopSettings,
    private readonly toolbox: Toolbox,
  ) {}

  async turn(prompt: string, user: User): Promise<{ text: string; iterations: number }> {
    const system: Message = { role: "system", content: systemPrompt() };
    if (user.keepAs && this.history.length === 0) this.history.push(...loadHistory(user.keepAs));
    this.remember(user, ...missingResults(this.history));
    const answer = this.toolbox.settings.commands && (await this.obey(prompt, user));
    if (answer) return { text: answer, iterations: 0 };
    this.remember(user, { role: "user", content: prompt });
    for (let iterations = 1; ; iterations++) {
      const reply = await this.ask(system, user);
      const isOwed = iterations === 1 || reply.isFiltered;
      // Services refuse a history that holds an empty message.
      if (isEmpty(reply)) return { text: isOwed ? NO_ANSWER : "", iterations };
      this.remember(user, messageOfReply(reply));
      if (reply.calls.length === 0) {
        return { text: reply.isCutOff ? reply.text + CUT_OFF : reply.text, iterations };
      }
      const images: string[] = [];
      for (const call of reply.calls) images.push(...(await this.runTool(call, user)));
      // A result holds only text, and nothing may come between the results.
      const content = images.map((url) => ({ type: "image_url" as const, image_url: { url } }));
      if (content.length > 0) this.remember(user, { role: "user", content });
    }
  }

  /** What to tell the user, if the prompt is a command to the agent itself. */
  private async obey(prompt: string, user: User): Promise<string | undefined> {
    const model = /^\/model (.+)$/.exec(prompt)?.[1];
    if (model) {
      chooseModel(model);
      return `The model is now ${model}.`;
    }
    if (prompt !== "/compact") return undefined;
    // All that stands before the newest prompt is summarised.
    const asked: Message[] = [...this.history, { role: "user", content: prompt }];
    const shorter = await summarised(asked, this.model, user.signal);
    if (!shorter) return "The conversation stays as it is.";
    this.history = shorter.slice(0, -1);
    this.remember(user);
    return "The conversation is compacted.";
  }

  private remember({ keepAs }: User, ...messages: Message[]): void {
    this.history.push(...messages);
    if (keepAs) saveHistory(keepAs, this.history);
  }

  /** The size of a history is only estimated, so the service may still find it too long. */
  private async ask(system: Message, { signal }: User): Promise<Reply> {
    const send = (): Promise<Reply> =>
      this.model.ask([system, ...this.history], signal, this.toolbox.specs);
    dropOldOutputs(this.history, this.settings.maxContextTokens);
    try {
      return await send();
    } catch (error) {
      const shorter = isTooLong(error) && (await summarised(this.history, this.model, signal));
      if (!shorter) throw error;
      this.history = shorter;
      return send();
    }
  }

  /** Every call gets a result. A failure is the model's to hear of, and never ends the turn. Resolves to the result's images. */
  private async runTool({ id, function: call }: Call, user: User): Promise<string[]> {
    user.signal.throwIfAborted();
    report({ type: "tool-start", id, name: call.name });
    const failure = (error: unknown): Outcome => ({
      text: `Error: ${messageOf(error)}`,
      isError: true,
    });
    const outcome: Outcome = await this.toolbox.run(call, user).catch(failure);
    const { text, images = [], isError = false } = outcome;
    report({ type: "tool-complete", id, name: call.name, isError });
    const content = keepStart(text, MAX_RESULT_LENGTH);
    this.remember(user, { role: "tool", tool_call_id: id, content });
    return images;
  }
}

/** Hands a task to a sub-agent, which has a history of its own and the same user. */
export function taskTool(newLoop: () => ReferenceLoop): Tool {
  return textTool(TASK_TOOL, {
    description: "Give a task to a sub-agent, and get its answer.",
    parameters: { prompt: "The whole task" },
    async run(argument, { signal, permits }) {
      const { text } = await newLoop().turn(argument("prompt"), { signal, permits });
      return text || NO_ANSWER;
    },
  });
}
