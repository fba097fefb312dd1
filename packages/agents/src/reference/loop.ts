import { existsSync, readFileSync } from "node:fs";
import { messageOf } from "@dhelix-e2e/base";
import { dropOldOutputs, loadHistory, missingResults, saveHistory, summarised } from "./history.ts";
import {
  type Call,
  isEmpty,
  isTooLong,
  type Message,
  type Model,
  messageOfReply,
  type Reply,
} from "./model.ts";
import { type LoopSettings, report, type User } from "./serve.ts";
import { execute, keepStart, TOOL_SPECS } from "./tools.ts";

const MAX_RESULT_LENGTH = 60_000;
const NO_ANSWER = "(The model gave no answer.)";
const CUT_OFF = "\n\n(The reply was cut off at the output limit. Ask me to go on.)";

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
  ) {}

  async turn(prompt: string, user: User): Promise<{ text: string; iterations: number }> {
    const system: Message = { role: "system", content: systemPrompt() };
    if (user.keepAs && this.history.length === 0) this.history.push(...loadHistory(user.keepAs));
    this.remember(user, ...missingResults(this.history), { role: "user", content: prompt });
    for (let iterations = 1; ; iterations++) {
      const reply = await this.ask(system, user);
      // Services refuse a history that holds an empty message.
      if (isEmpty(reply)) return { text: iterations === 1 ? NO_ANSWER : "", iterations };
      this.remember(user, messageOfReply(reply));
      if (reply.calls.length === 0) {
        return { text: reply.isCutOff ? reply.text + CUT_OFF : reply.text, iterations };
      }
      for (const call of reply.calls) await this.runTool(call, user);
    }
  }

  private remember({ keepAs }: User, ...messages: Message[]): void {
    this.history.push(...messages);
    if (keepAs) saveHistory(keepAs, this.history);
  }

  /** The size of a history is only estimated, so the service may still find it too long. */
  private async ask(system: Message, { signal }: User): Promise<Reply> {
    const send = (): Promise<Reply> =>
      this.model.ask([system, ...this.history], signal, TOOL_SPECS);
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

  /** Every call gets a result. A failure is the model's to hear of, and never ends the turn. */
  private async runTool({ id, function: call }: Call, user: User): Promise<void> {
    user.signal.throwIfAborted();
    report({ type: "tool-start", id, name: call.name });
    const { text, isError } = await execute(call, user).then(
      (output) => ({ text: output, isError: false }),
      (error: unknown) => ({ text: `Error: ${messageOf(error)}`, isError: true }),
    );
    report({ type: "tool-complete", id, name: call.name, isError });
    const content = keepStart(text, MAX_RESULT_LENGTH);
    this.remember(user, { role: "tool", tool_call_id: id, content });
  }
}
