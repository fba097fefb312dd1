import { type Means, TERMINAL_OUTPUT } from "@dhelix-e2e/core";
import type { OutputProtocol } from "../drivers/protocol.ts";
import type { TerminalSettings } from "./settings.ts";

function meansOf({ interrupt, resume, permission }: TerminalSettings): Means[] {
  const means: Means[] = ["keys"];
  if (interrupt) means.push("interrupt");
  if (resume) means.push("kill");
  if (permission) means.push("permission");
  return means;
}

/** One program's terminal interface. The emulator is loaded only when a session needs it. */
export function terminalProtocol(
  settings: TerminalSettings,
): Required<Omit<OutputProtocol, "parse">> {
  return {
    id: TERMINAL_OUTPUT,
    means: meansOf(settings),
    async hold(context, launch) {
      const { TerminalConversation } = await import("./conversation.ts");
      return new TerminalConversation(context, launch, settings);
    },
  };
}
