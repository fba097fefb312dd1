import type { Readable } from "node:stream";
import type { AgentContext, AgentEvent, TurnEnding } from "@dhelix-e2e/core/domain/agent";
import { lastLines, OutputTail } from "@dhelix-e2e/core/sandbox/command";
import type { ConfinedProcess, Exit } from "@dhelix-e2e/core/sandbox/sandbox";

/** The rest of a longer line is dropped. */
const MAX_LINE_LENGTH = 8 * 1024 * 1024;
const MAX_REPLY_LENGTH = 1024 * 1024;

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
): (exit: Exit) => string {
  const stderr = new OutputTail(4000);
  forEachLine(child.stdout, (line) => {
    context.onRaw("stdout", line);
    onLine(line);
  });
  forEachLine(child.stderr, (line) => {
    context.onRaw("stderr", line);
    stderr.push(`${line}\n`);
  });
  return ({ description }) =>
    `the agent ${description}${stderr.text.trim() && `:\n${lastLines(stderr.text, 8)}`}`;
}

/** Gathers one turn's ending from the agent's events. Its reply is the text after the last tool call. */
export class TurnListener {
  ended = false;
  conversationId: string | undefined;
  private reply = new OutputTail(MAX_REPLY_LENGTH);
  private problem: string | undefined;
  private mayGiveUp = false;

  constructor(private readonly context: AgentContext) {}

  hear(events: readonly AgentEvent[]): void {
    for (const event of events) {
      this.context.onEvent(event);
      if (event.type === "conversation") this.conversationId = event.id;
      if (event.type === "tool_start") this.reply = new OutputTail(MAX_REPLY_LENGTH);
      if (event.type === "text") this.reply.push(event.text);
      if (event.type === "error" && !this.mayGiveUp)
        this.problem ??= `the agent reported: ${event.message}`;
      if (event.type === "turn_end") this.ended = true;
    }
  }

  /** After an interrupt or a denial, agents report the turn as aborted. That is no problem, though a crash still is. */
  expectToGiveUp(): void {
    this.mayGiveUp = true;
  }

  ending(otherProblem?: string): TurnEnding {
    return { reply: this.reply.text.trim(), problem: this.problem ?? otherProblem };
  }
}
