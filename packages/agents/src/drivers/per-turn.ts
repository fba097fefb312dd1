import { randomUUID } from "node:crypto";
import { formatSize } from "@dhelix-e2e/base/input";
import { type AgentContext, type Conversation, PLAIN_OUTPUT } from "@dhelix-e2e/core";
import type { ConfinedProcess, Launch } from "@dhelix-e2e/sandbox";
import { endedByInterrupt } from "./failures.ts";
import { type OutputProtocol, TurnListener, watchOutput } from "./output.ts";

const tooLong = (prompt: string): string =>
  `this agent takes its prompt as an argument, and with a prompt of ${formatSize(Buffer.byteLength(prompt))} its command is too long for the system ` +
  "(Linux allows 128 KiB an argument). Put the long text in one of the suite's `files`, or use an agent that reads prompts from standard input.";

/** A conversation in which each turn is a new process. `conversationId` is what the conversation was last called. */
export function perTurnConversation(
  context: AgentContext,
  { id, parse }: OutputProtocol,
  launch: (prompt: string, conversationId: string | undefined) => Launch,
): Conversation {
  // Plain text can neither name a conversation nor announce the end of a turn, so both are done for it.
  const isPlain = id === PLAIN_OUTPUT;
  let conversationId = isPlain ? (randomUUID() as string) : undefined;
  let running: ConfinedProcess | undefined;
  let listener = new TurnListener(context);
  let isInterrupted = false;
  return {
    interrupt() {
      isInterrupted = true;
      listener.expectToGiveUp();
      running?.interrupt();
    },
    async kill() {
      await running?.kill();
    },
    async send(prompt) {
      listener = new TurnListener(context);
      isInterrupted = false;
      if (isPlain && conversationId) listener.hear({ type: "conversation", id: conversationId });
      const child = context.sandbox.spawn(launch(prompt, conversationId));
      running = child;
      const explain = watchOutput(child, context, (line) =>
        listener.hear(...(parse?.(line) ?? [])),
      );
      const exit = await child.exited;
      conversationId = listener.conversationId ?? conversationId;
      if (exit.started === false && exit.description.includes("E2BIG")) {
        return listener.ending({ problem: tooLong(prompt), cause: "launch" });
      }
      const failure = exit.code === 0 ? undefined : explain(exit);
      if (isInterrupted && (!failure?.crashed || endedByInterrupt(exit))) return listener.ending();
      if (failure) return listener.ending(failure);
      if (isPlain) listener.hear({ type: "turn_end" });
      const problem = "the agent exited without finishing its turn";
      return listener.ending(listener.ended ? undefined : { problem, crashed: true });
    },
  };
}
