import {
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  jsonLine,
  messageOf,
  parseJson,
} from "@dhelix-e2e/base";
import type { AgentContext, AgentEvent, Conversation, Means } from "@dhelix-e2e/core";
import type { Launch } from "@dhelix-e2e/sandbox";
import {
  failedTurn,
  type OutputProtocol,
  problemOfExit,
  TurnListener,
  watchOutput,
} from "./output.ts";

/** How long an agent that has ended its turn gets to begin on what was typed during it. After that, it has lost the text. */
const TYPED_LIMIT_MS = 10_000;

/** The two directions in which a protocol can speak: to the agent, and to the harness. */
export interface Channel {
  context: AgentContext;
  write(message: object): void;
  hear(...events: AgentEvent[]): void;
  /** Asks the user for a permission. */
  permits(what: string): Promise<boolean>;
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
    let listener = new TurnListener(context);
    let onTurnEnd: (() => void) | undefined;

    let waitForTyped: NodeJS.Timeout | undefined;

    function giveUpOnTyped(): void {
      const { isBusy, awaitsTyped } = context.traffic?.() ?? {};
      if (isBusy) waitForTyped?.refresh();
      else if (awaitsTyped) onTurnEnd?.();
    }

    function hear(...events: AgentEvent[]): void {
      listener.hear(...events);
      conversationId = listener.conversationId ?? conversationId;
      if (!listener.ended) return;
      clearTimeout(waitForTyped);
      if (context.traffic?.().awaitsTyped) {
        // An agent may keep the text for a turn of its own.
        listener.goOn();
        waitForTyped = setTimeout(giveUpOnTyped, TYPED_LIMIT_MS).unref();
      } else onTurnEnd?.();
    }

    let death: string | undefined;

    function start() {
      death = undefined;
      const more = conversationId === undefined ? [] : (resumeArguments?.(conversationId) ?? []);
      const command = [...launch.command, ...more];
      const child = context.sandbox.spawn({ ...launch, command, interactive: true });
      const speaker = connect({
        context,
        hear,
        resumes: conversationId,
        write: (message) => child.stdin?.write(jsonLine(message)),
        permits: (what) => listener.permits(what),
      });
      const explain = watchOutput(child, context, (line) => {
        const message = parseJson(line);
        if (isObject(message)) speaker.receive(message);
      });
      void child.exited.then((exit) => {
        if (exit.code !== 0) death = explain(exit).problem;
      });
      return { child, speaker, explain };
    }

    let alive: ReturnType<typeof start> | undefined = start();
    return {
      async send(prompt) {
        alive ??= start();
        const { child, speaker, explain } = alive;
        listener = new TurnListener(context);
        const yielded = new Promise<undefined>((resolve) => {
          onTurnEnd = (): void => resolve(undefined);
        });
        Promise.resolve(speaker.ask(prompt)).catch((error: unknown) => {
          // A process that was killed has no say in the turns of the next.
          if (alive?.child === child) hear(...failedTurn(messageOf(error)));
        });
        const exit = await Promise.race([yielded, child.exited]);
        return listener.ending(exit && explain(exit));
      },
      interrupt() {
        listener.expectToGiveUp();
        alive?.speaker.interrupt();
      },
      type: async (text) => alive?.speaker.type(text),
      async kill() {
        alive?.speaker.beforeKill?.();
        await alive?.child.kill();
        alive = undefined;
      },
      death: () => alive && death,
      async close() {
        if (!alive) return undefined;
        const { child, explain } = alive;
        child.stdin?.end();
        return problemOfExit(child, "its input ended", (exit) => explain(exit).problem);
      },
    };
  };
}

/** A protocol with no handshake, in which each line of output stands alone. */
export interface JsonLines {
  id: string;
  means: readonly Means[];
  reportsUsage?: boolean;
  /** The lines that begin a turn. */
  ask(prompt: string, channel: Channel): object[];
  read(message: JsonObject): AgentEvent[];
  interrupt: object;
  /** The line that gives a prompt during a turn, unless those of `ask` do. */
  type?(text: string): object;
  resumeArguments?: ResumeArguments;
  /** The answer to a line that asks for a permission; undefined for any other line. */
  answer?(message: JsonObject, channel: Channel): Promise<object | undefined>;
  /** For what takes more than one line to tell. What it returns sees each line of one process, after `read`. */
  follow?(channel: Channel): (message: JsonObject) => void;
}

export function jsonLinesProtocol(protocol: JsonLines): Required<OutputProtocol> {
  const { id, means, read, reportsUsage = false } = protocol;
  const speaker = (channel: Channel, follow = protocol.follow?.(channel)): Speaker => ({
    ask: (prompt) => protocol.ask(prompt, channel).forEach(channel.write),
    interrupt: () => channel.write(protocol.interrupt),
    type(text) {
      const lines = protocol.type ? [protocol.type(text)] : protocol.ask(text, channel);
      lines.forEach(channel.write);
    },
    receive(message) {
      void protocol.answer?.(message, channel).then((answer) => answer && channel.write(answer));
      channel.hear(...read(message));
      follow?.(message);
    },
  });
  const parse = (line: string): AgentEvent[] => read(asObject(parseJson(line)));
  return { id, means, reportsUsage, parse, hold: persistent(speaker, protocol.resumeArguments) };
}

/** Content that is either a string or a list of blocks. */
export function contentText(content: unknown): string {
  if (typeof content === "string") return content;
  const texts = asObjects(content).map((block) => asString(block.text));
  return texts.join("");
}
