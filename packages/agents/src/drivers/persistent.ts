import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "@dhelix-e2e/base/errors";
import { isObject, type JsonObject, parseJson } from "@dhelix-e2e/base/json";
import type { AgentContext, AgentEvent, Conversation } from "@dhelix-e2e/core/domain/agent";
import type { Launch } from "@dhelix-e2e/core/sandbox/sandbox";
import { TurnListener, watchOutput } from "./output.ts";

const EXIT_GRACE_MS = 20_000;

/** The two directions in which a protocol can speak: to the agent, and to the harness. */
export interface Channel {
  write(message: object): void;
  hear(...events: AgentEvent[]): void;
}

/** A protocol's side of one conversation. The turn lasts until the channel hears `turn_end`. */
export interface Speaker {
  /** Begins a turn, after any handshake, so that the turn's time limit covers both. Rejecting fails the turn. */
  ask(prompt: string): void | Promise<void>;
  receive(message: JsonObject): void;
}

export const failedTurn = (message: string): AgentEvent[] => [
  { type: "error", message },
  { type: "turn_end" },
];

/** A conversation held with one process, over JSON lines on its standard input and output. */
export function persistentConversation(
  context: AgentContext,
  launch: Launch,
  connect: (channel: Channel) => Speaker,
): Conversation {
  const child = context.sandbox.spawn({ ...launch, interactive: true });
  let listener = new TurnListener(context);
  let onTurnEnd: (() => void) | undefined;
  const hear = (...events: AgentEvent[]): void => {
    listener.hear(events);
    if (listener.ended) onTurnEnd?.();
  };
  const speaker = connect({
    hear,
    write: (message) => child.stdin?.write(`${JSON.stringify(message)}\n`),
  });
  const explain = watchOutput(child, context, (line) => {
    const message = parseJson(line);
    if (isObject(message)) speaker.receive(message);
  });
  return {
    async send(prompt) {
      listener = new TurnListener(context);
      const yielded = new Promise<undefined>((resolve) => {
        onTurnEnd = (): void => resolve(undefined);
      });
      Promise.resolve(speaker.ask(prompt)).catch((error: unknown) =>
        hear(...failedTurn(messageOf(error))),
      );
      const exit = await Promise.race([yielded, child.exited]);
      return listener.ending(exit && explain(exit));
    },
    async close() {
      child.stdin?.end();
      const exit = await Promise.race([
        child.exited,
        delay(EXIT_GRACE_MS, undefined, { ref: false }),
      ]);
      if (!exit) {
        return `the agent was still running ${EXIT_GRACE_MS / 1000}s after its input ended`;
      }
      return exit.code === 0 ? undefined : explain(exit);
    },
  };
}
