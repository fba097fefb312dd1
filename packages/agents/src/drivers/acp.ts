import type { AnyMessage } from "@agentclientprotocol/sdk";
import { messageOf } from "@dhelix-e2e/base";
import { notApplicable } from "@dhelix-e2e/core";
import type { AcpSession } from "./acp-session.ts";
import { failedTurn, type OutputProtocol } from "./output.ts";
import { type Channel, persistent, type Speaker } from "./persistent.ts";

function speaker(channel: Channel): Speaker {
  const { readable, writable } = new TransformStream<AnyMessage, AnyMessage>();
  const inbox = writable.getWriter();
  const stream = { readable, writable: new WritableStream<AnyMessage>({ write: channel.write }) };
  let session: AcpSession | undefined;
  return {
    async ask(prompt) {
      session ??= await (await import("./acp-session.ts")).openSession(stream, channel);
      await session.playTurn(prompt);
    },
    interrupt: () => session?.cancel(),
    type(text) {
      if (!session?.canQueue)
        throw notApplicable("it does not offer to take a prompt during a turn");
      session
        .playTurn(text)
        .catch((error: unknown) => channel.hear(...failedTurn(messageOf(error))));
    },
    beforeKill() {
      if (!session?.canLoad) throw notApplicable("it does not offer to load an ACP session");
    },
    // The SDK may have closed the connection.
    receive: (message) => inbox.write(message as AnyMessage).catch(() => undefined),
  };
}

/** The Agent Client Protocol. Its SDK is loaded only when a session needs it. */
export const acp = {
  id: "acp",
  means: ["interrupt", "kill", "type"],
  reportsUsage: true,
  hold: persistent(speaker),
} satisfies OutputProtocol;
