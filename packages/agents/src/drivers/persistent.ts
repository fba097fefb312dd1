import type { AgentContext, AgentEvent, Conversation } from "@dhelix-e2e/core/agent/adapter";
import type { Launch } from "@dhelix-e2e/core/sandbox/sandbox";
import { TurnListener, watchOutput } from "./output.ts";

export interface PersistentOptions {
  launch: Launch;
  /** The line of input that starts a turn. */
  ask(prompt: string): string;
  /** Must yield `turn_end` when the agent yields. */
  parse(line: string): AgentEvent[];
}

/** A conversation held with one process, over lines of standard input and output. */
export function persistentConversation(context: AgentContext, { launch, ask, parse }: PersistentOptions): Conversation {
  const child = context.sandbox.spawn({ ...launch, interactive: true });
  let listener = new TurnListener(context);
  let onTurnEnd: (() => void) | undefined;
  const explain = watchOutput(child, context, (line) => {
    listener.hear(parse(line));
    if (listener.ended) onTurnEnd?.();
  });
  return {
    async send(prompt) {
      listener = new TurnListener(context);
      const yielded = new Promise<undefined>((resolve) => {
        onTurnEnd = (): void => resolve(undefined);
      });
      child.stdin?.write(`${ask(prompt)}\n`);
      const exit = await Promise.race([yielded, child.exited]);
      return listener.ending(exit && explain(exit));
    },
  };
}
