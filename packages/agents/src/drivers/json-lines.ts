import { asObject, asObjects, asString, type JsonObject, parseJson } from "@dhelix-e2e/base";
import type { AgentContext, AgentEvent, Conversation, Means } from "@dhelix-e2e/core";
import type { Launch } from "@dhelix-e2e/sandbox";
import { type Channel, persistentConversation } from "./persistent.ts";
import type { OutputProtocol } from "./protocol.ts";
import type { ResumeArguments } from "./revivable.ts";

/** The lines and arguments with which a user steers an agent. */
export interface Steering {
  means: readonly Means[];
  interrupt: object;
  resumeArguments?: ResumeArguments;
  /** The answer to a line that asks for a permission; undefined for any other line. */
  answer?(message: JsonObject, permits: Channel["permits"]): object | undefined;
}

/** A protocol with no handshake: `ask` gives the lines that begin a turn, and each line of output stands alone. */
export function jsonLinesProtocol(
  id: string,
  ask: (prompt: string, context: AgentContext, resumes?: string) => object[],
  read: (message: JsonObject) => AgentEvent[],
  steering: Steering,
): Required<OutputProtocol> {
  return {
    id,
    means: steering.means,
    parse: (line: string): AgentEvent[] => read(asObject(parseJson(line))),
    hold: (context: AgentContext, launch: Launch): Conversation =>
      persistentConversation(
        context,
        launch,
        ({ write, hear, permits, resumes }) => ({
          ask: (prompt) => ask(prompt, context, resumes).forEach(write),
          interrupt: () => write(steering.interrupt),
          receive(message) {
            const answer = steering.answer?.(message, permits);
            if (answer) write(answer);
            hear(...read(message));
          },
        }),
        steering.resumeArguments,
      ),
  };
}

/** Content that is either a string or a list of blocks. */
export function contentText(content: unknown): string {
  return typeof content === "string"
    ? content
    : asObjects(content)
        .map((block) => asString(block.text))
        .join("");
}
