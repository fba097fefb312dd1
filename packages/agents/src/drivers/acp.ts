import type { AnyMessage } from "@agentclientprotocol/sdk";
import { type Channel, persistentConversation, type Speaker } from "./persistent.ts";
import type { OutputProtocol } from "./protocol.ts";

function speaker(channel: Channel, cwd: string): Speaker {
  let inbox: ReadableStreamDefaultController<AnyMessage> | undefined;
  const readable = new ReadableStream<AnyMessage>({
    start(controller) {
      inbox = controller;
    },
    cancel() {
      inbox = undefined;
    },
  });
  const stream = { readable, writable: new WritableStream<AnyMessage>({ write: channel.write }) };
  let playTurn: ((prompt: string) => Promise<void>) | undefined;
  return {
    async ask(prompt) {
      playTurn ??= await (await import("./acp-session.ts")).openSession(stream, channel.hear, cwd);
      await playTurn(prompt);
    },
    receive: (message) => inbox?.enqueue(message as AnyMessage),
  };
}

/** The Agent Client Protocol. Its SDK is loaded only when a session needs it. */
export const acp = {
  id: "acp",
  hold: (context, launch) =>
    persistentConversation(context, launch, (channel) =>
      speaker(channel, context.sandbox.inside.workspace),
    ),
} satisfies OutputProtocol;
