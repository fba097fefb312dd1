import type { AnyMessage } from "@agentclientprotocol/sdk";
import { notApplicable } from "@dhelix-e2e/core";
import type { AcpSession } from "./acp-session.ts";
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
  let session: AcpSession | undefined;
  return {
    async ask(prompt) {
      session ??= await (await import("./acp-session.ts")).openSession(stream, channel, cwd);
      await session.playTurn(prompt);
    },
    interrupt: () => session?.cancel(),
    beforeKill() {
      if (!session?.canLoad) throw notApplicable("it does not offer to load an ACP session");
    },
    receive: (message) => inbox?.enqueue(message as AnyMessage),
  };
}

/** The Agent Client Protocol. Its SDK is loaded only when a session needs it. */
export const acp = {
  id: "acp",
  means: ["interrupt", "kill"],
  hold: (context, launch) =>
    persistentConversation(context, launch, (channel) =>
      speaker(channel, context.sandbox.inside.workspace),
    ),
} satisfies OutputProtocol;
