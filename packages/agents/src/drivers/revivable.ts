import type { AgentContext, AgentEvent, Conversation } from "@dhelix-e2e/core";

/** What to add to an agent's command so that it takes up the conversation with this id. */
export type ResumeArguments = (conversationId: string) => string[];

/** A conversation that outlasts a kill: the next turn starts the agent again, with the id that it last gave. */
export function revivable(
  context: AgentContext,
  start: (context: AgentContext, resumes: string | undefined) => Conversation,
): Conversation {
  let conversationId: string | undefined;
  const watched = {
    ...context,
    onEvent(event: AgentEvent): void {
      if (event.type === "conversation") conversationId = event.id;
      context.onEvent(event);
    },
  };
  let alive: Conversation | undefined = start(watched, undefined);
  return {
    send(...input) {
      alive ??= start(watched, conversationId);
      return alive.send(...input);
    },
    interrupt: () => alive?.interrupt?.(),
    async kill() {
      await alive?.kill?.();
      alive = undefined;
    },
    close: async () => alive?.close?.(),
  };
}
