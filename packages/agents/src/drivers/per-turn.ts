import type { AgentContext, AgentEvent, Conversation } from "@dhelix-e2e/core/agent/adapter";
import type { Launch } from "@dhelix-e2e/core/sandbox/sandbox";
import { TurnListener, watchOutput } from "./output.ts";

export interface PerTurnOptions {
  /** `conversationId` is what the agent last called this conversation. */
  launch(prompt: string, conversationId: string | undefined): Launch;
  parse(line: string): AgentEvent[];
  /** Whether the agent announces the end of its turn. If not, a clean exit is the end. */
  announcesEnd: boolean;
}

/** A conversation in which each turn is a new process. */
export function perTurnConversation(
  context: AgentContext,
  { launch, parse, announcesEnd }: PerTurnOptions,
): Conversation {
  let conversationId: string | undefined;
  return {
    async send(prompt) {
      const listener = new TurnListener(context);
      const child = context.sandbox.spawn(launch(prompt, conversationId));
      const explain = watchOutput(child, context, (line) => listener.hear(parse(line)));
      const exit = await child.exited;
      conversationId = listener.conversationId ?? conversationId;
      if (exit.code !== 0) return listener.ending(explain(exit));
      if (!announcesEnd) listener.hear([{ type: "turn_end" }]);
      return listener.ending(listener.ended ? undefined : "the agent exited without finishing its turn");
    },
  };
}
