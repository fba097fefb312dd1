import { asObject, asObjects, asString, type JsonObject, parseJson } from "@dhelix-e2e/base/json";
import type { AgentContext, AgentEvent, Conversation } from "@dhelix-e2e/core/domain/agent";
import type { Launch } from "@dhelix-e2e/core/sandbox/sandbox";
import { persistentConversation } from "./persistent.ts";
import type { OutputProtocol } from "./protocol.ts";

/** A protocol with no handshake: `ask` gives the lines that begin a turn, and each line of output stands alone. */
export function jsonLinesProtocol(
  id: string,
  ask: (prompt: string) => object[],
  read: (message: JsonObject) => AgentEvent[],
): Required<OutputProtocol> {
  return {
    id,
    parse: (line: string): AgentEvent[] => read(asObject(parseJson(line))),
    hold: (context: AgentContext, launch: Launch): Conversation =>
      persistentConversation(context, launch, ({ write, hear }) => ({
        ask: (prompt) => ask(prompt).forEach(write),
        receive: (message) => hear(...read(message)),
      })),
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
