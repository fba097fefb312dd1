import { asObject, asObjects, asString, type JsonObject, parseJson } from "@dhelix-e2e/base";
import type { AgentEvent, Means } from "@dhelix-e2e/core";
import type { OutputProtocol } from "./output.ts";
import { type Channel, persistent, type ResumeArguments, type Speaker } from "./persistent.ts";

/** A protocol with no handshake, in which each line of output stands alone. */
export interface JsonLines {
  id: string;
  means: readonly Means[];
  /** The lines that begin a turn. */
  ask(prompt: string, channel: Channel): object[];
  read(message: JsonObject): AgentEvent[];
  interrupt: object;
  /** The line that gives a prompt during a turn, unless those of `ask` do. */
  type?(text: string): object;
  resumeArguments?: ResumeArguments;
  /** The answer to a line that asks for a permission; undefined for any other line. */
  answer?(message: JsonObject, channel: Channel): object | undefined;
  /** For what takes more than one line to tell. What it returns sees each line of one process, after `read`. */
  follow?(channel: Channel): (message: JsonObject) => void;
}

export function jsonLinesProtocol(protocol: JsonLines): Required<OutputProtocol> {
  const { id, means, read } = protocol;
  const speaker = (channel: Channel, follow = protocol.follow?.(channel)): Speaker => ({
    ask: (prompt) => protocol.ask(prompt, channel).forEach(channel.write),
    interrupt: () => channel.write(protocol.interrupt),
    type(text) {
      const lines = protocol.type ? [protocol.type(text)] : protocol.ask(text, channel);
      lines.forEach(channel.write);
    },
    receive(message) {
      const answer = protocol.answer?.(message, channel);
      if (answer) channel.write(answer);
      channel.hear(...read(message));
      follow?.(message);
    },
  });
  const parse = (line: string): AgentEvent[] => read(asObject(parseJson(line)));
  return { id, means, parse, hold: persistent(speaker, protocol.resumeArguments) };
}

/** Content that is either a string or a list of blocks. */
export function contentText(content: unknown): string {
  if (typeof content === "string") return content;
  const texts = asObjects(content).map((block) => asString(block.text));
  return texts.join("");
}
