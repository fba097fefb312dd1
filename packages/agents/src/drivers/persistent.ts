import { isObject, type JsonObject, messageOf, parseJson } from "@dhelix-e2e/base";
import type { AgentContext, AgentEvent, Conversation } from "@dhelix-e2e/core";
import type { Launch } from "@dhelix-e2e/sandbox";
import { failedTurn, problemOfExit, TurnListener, watchOutput } from "./output.ts";

/** How long an agent that has ended its turn gets to begin on what was typed during it. After that, it has lost the text. */
const TYPED_LIMIT_MS = 10_000;

/** The two directions in which a protocol can speak: to the agent, and to the harness. */
export interface Channel {
  context: AgentContext;
  write(message: object): void;
  hear(...events: AgentEvent[]): void;
  /** Asks the user for a permission. */
  permits(what: string): boolean;
  /** The id of the conversation that this process takes over from one that was killed. */
  resumes?: string;
}

/** A protocol's side of one conversation. The turn lasts until the channel hears `turn_end`. */
export interface Speaker {
  /** Begins a turn, after any handshake, so that the turn's time limit covers both. Rejecting fails the turn. */
  ask(prompt: string): void | Promise<void>;
  receive(message: JsonObject): void;
  /** Asks the agent to end the current turn. */
  interrupt(): void;
  /** Gives a further prompt during a turn. */
  type(text: string): void | Promise<void>;
  /** Throws if the agent has made known that it cannot resume. */
  beforeKill?(): void;
}

/** What to add to an agent's command so that it takes up the conversation with this id. */
export type ResumeArguments = (conversationId: string) => string[];

function holdProcess(
  context: AgentContext,
  launch: Launch,
  connect: (channel: Channel) => Speaker,
  resumes?: string,
): Conversation {
  const child = context.sandbox.spawn({ ...launch, interactive: true });
  let listener = new TurnListener(context);
  let onTurnEnd: (() => void) | undefined;
  let waitForTyped: NodeJS.Timeout | undefined;
  const giveUpOnTyped = (): void => {
    const { isBusy, awaitsTyped } = context.traffic?.() ?? {};
    if (isBusy) waitForTyped?.refresh();
    else if (awaitsTyped) onTurnEnd?.();
  };
  const hear = (...events: AgentEvent[]): void => {
    listener.hear(...events);
    if (!listener.ended) return;
    clearTimeout(waitForTyped);
    if (context.traffic?.().awaitsTyped) {
      // An agent may keep the text for a turn of its own.
      listener.goOn();
      waitForTyped = setTimeout(giveUpOnTyped, TYPED_LIMIT_MS).unref();
    } else onTurnEnd?.();
  };
  const speaker = connect({
    context,
    hear,
    resumes,
    write: (message) => child.stdin?.write(`${JSON.stringify(message)}\n`),
    permits: (what) => listener.permits(what),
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
    interrupt() {
      listener.expectToGiveUp();
      speaker.interrupt();
    },
    type: async (text) => speaker.type(text),
    async kill() {
      speaker.beforeKill?.();
      await child.kill();
    },
    close() {
      child.stdin?.end();
      return problemOfExit(child, "its input ended", (exit) => explain(exit).problem);
    },
  };
}

/**
 * Holds a conversation with one process, over JSON lines on its standard input and output. It outlasts a kill: the
 * next turn starts the agent again, with the id that it last gave.
 */
export function persistent(
  connect: (channel: Channel) => Speaker,
  resumeArguments?: ResumeArguments,
): (context: AgentContext, launch: Launch) => Conversation {
  return (context, launch) => {
    let conversationId: string | undefined;
    function onEvent(event: AgentEvent): void {
      if (event.type === "conversation") conversationId = event.id;
      context.onEvent(event);
    }
    function start(): Conversation {
      const more = conversationId === undefined ? [] : (resumeArguments?.(conversationId) ?? []);
      const command = [...launch.command, ...more];
      return holdProcess({ ...context, onEvent }, { ...launch, command }, connect, conversationId);
    }
    let alive: Conversation | undefined = start();
    return {
      send(prompt) {
        alive ??= start();
        return alive.send(prompt);
      },
      interrupt: () => alive?.interrupt?.(),
      type: async (text) => alive?.type?.(text),
      async kill() {
        await alive?.kill?.();
        alive = undefined;
      },
      close: async () => alive?.close?.(),
    };
  };
}
