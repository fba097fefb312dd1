import type { Readable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { asNumber, sum } from "@dhelix-e2e/base";
import type {
  AgentContext,
  AgentEvent,
  Conversation,
  Means,
  ReportedUsage,
  TurnEnding,
} from "@dhelix-e2e/core";
import { type ConfinedProcess, type Exit, type Launch, OutputTail } from "@dhelix-e2e/sandbox";
import { type Crash, explainExit, showsDefect } from "./failures.ts";
import { sourceStack } from "./source-stack.ts";

/** The rest of a longer line is dropped. */
const MAX_LINE_LENGTH = 8 * 1024 * 1024;
const MAX_REPLY_LENGTH = 1024 * 1024;
const MAX_STDERR_LENGTH = 64 * 1024;
const EXIT_GRACE_S = 20;
/** Takes "401 Unauthorized" and "status 503"; leaves "404 Not Found". */
const SERVICE_ERROR = /\b(?:40[123]|429|5\d\d)\b/;

/** One way in which agents take prompts and tell what they do. It has at least one of the two members. */
export interface OutputProtocol {
  id: string;
  /** Reads a line from a process that was given its prompt as an argument. */
  parse?(line: string): AgentEvent[];
  /** What a user can do to any agent that is held with it. */
  means?: readonly Means[];
  reportsUsage?: boolean;
  /** Holds the whole conversation with one process. */
  hold?(context: AgentContext, launch: Launch): Conversation | Promise<Conversation>;
}

export const failedTurn = (message: string): AgentEvent[] => [
  { type: "error", message },
  { type: "turn_end" },
];

/** The sum of some counts of tokens. An agent that knows none of them gives only zeros, or nothing. */
export function tokensUsed(of: keyof ReportedUsage, ...counts: unknown[]): AgentEvent[] {
  const tokens = sum(counts.map((count) => asNumber(count)));
  return tokens > 0 ? [{ type: "usage", usage: { [of]: tokens } }] : [];
}

export function forEachLine(stream: Readable, onLine: (line: string) => void): void {
  let partial = "";
  stream.setEncoding("utf8").on("data", (text: string) => {
    const pieces = text.split("\n");
    for (const [at, piece] of pieces.entries()) {
      if (partial.length < MAX_LINE_LENGTH) partial += piece;
      if (at === pieces.length - 1) break;
      onLine(partial);
      partial = "";
    }
  });
  stream.on("end", () => partial && onLine(partial));
}

/** Logs a process's output and hands on each line of stdout. Returns a way to explain its exit. */
export function watchOutput(
  child: ConfinedProcess,
  context: AgentContext,
  onLine: (line: string) => void,
): (exit: Exit) => Crash {
  child.exited.then(() => context.onExit?.());
  const stderr = new OutputTail(MAX_STDERR_LENGTH);
  forEachLine(child.stdout, (line) => {
    context.onRaw("stdout", line);
    onLine(line);
  });
  forEachLine(child.stderr, (line) => {
    context.onRaw("stderr", line);
    stderr.push(`${line}\n`);
  });
  return (exit) => {
    const crash = explainExit(exit, stderr.text);
    return { ...crash, problem: [crash.problem, ...sourceStack(stderr.text, context)].join("\n") };
  };
}

/** What is wrong with the exit of an agent that was just asked to end, if anything. `asked` says how. */
export async function problemOfExit(
  child: ConfinedProcess,
  asked: string,
  explain: (exit: Exit) => string,
): Promise<string | undefined> {
  const grace = delay(EXIT_GRACE_S * 1000, undefined, { ref: false });
  const exit = await Promise.race([child.exited, grace]);
  if (!exit) return `the agent was still running ${EXIT_GRACE_S}s after ${asked}`;
  return exit.code === 0 ? undefined : explain(exit);
}

/** Gathers one turn's ending from the agent's events. Its reply is the text after the last tool call. */
export class TurnListener {
  ended = false;
  conversationId: string | undefined;
  private reply = new OutputTail(MAX_REPLY_LENGTH);
  private reported: string | undefined;
  private notice: string | undefined;
  private mayGiveUp = false;

  constructor(private readonly context: AgentContext) {}

  hear(...events: AgentEvent[]): void {
    for (const event of events) {
      this.context.onEvent(event);
      if (event.type === "conversation") this.conversationId = event.id;
      const isOwnCall = event.type === "tool_start" && !event.bySubagent;
      if (isOwnCall || event.type === "follow_up_end")
        this.reply = new OutputTail(MAX_REPLY_LENGTH);
      if (event.type === "text") this.reply.push(event.text);
      if (event.type === "error" && !this.mayGiveUp) this.reported ??= event.message;
      if (event.type === "recovered") this.reported = undefined;
      if (event.type === "notice") this.notice = event.message;
      if (event.type === "turn_end") this.ended = true;
    }
  }

  /** The end that the agent has announced is not the end of the user's turn. */
  goOn(): void {
    this.ended = false;
    this.reply.push("\n");
  }

  /** After an interrupt or a denial, agents report the turn as aborted. That is no problem, though a crash still is. */
  expectToGiveUp(): void {
    this.mayGiveUp = true;
  }

  /** Asks the user for a permission. */
  async permits(what: string): Promise<boolean> {
    const isAllowed = (await this.context.onPermission?.(what)) ?? true;
    if (!isAllowed) this.expectToGiveUp();
    return isAllowed;
  }

  /** What the agent reported outranks the `crash` that followed. */
  ending(crash?: Crash): TurnEnding {
    const reply = this.reply.text.trim();
    if (this.reported === undefined) return { reply, notice: this.notice, ...crash };
    const cause = SERVICE_ERROR.test(this.reported) ? "service" : undefined;
    return {
      reply,
      problem: `the agent reported: ${this.reported}`,
      cause,
      crashed: showsDefect(this.reported) || undefined,
    };
  }
}

/** A protocol that has a message for one of these sends it in place of the prompt, as the agent's own interface does. */
export const COMPACT_PROMPT = "/compact";
export const modelSetBy = (prompt: string): string | undefined =>
  /^\/set-model (.+)$/.exec(prompt)?.[1];
