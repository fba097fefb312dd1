import { keyField, keysField, type Means, TERMINAL_OUTPUT } from "@dhelix-e2e/core";
import { patternField } from "@dhelix-e2e/core/checks";
import * as z from "zod";
import type { OutputProtocol } from "../drivers/output.ts";

/** How to read one program's screen and work its keyboard. Patterns are matched against the visible text. */
export const terminalSchema = z.strictObject({
  /** Matches while the agent waits for a prompt. */
  ready: patternField,
  /** Matches while it works. It outranks `ready`, for a program that always shows its input line. */
  busy: patternField.optional(),
  /** Matches an error that the agent reports. */
  error: patternField.optional(),
  permission: z
    .strictObject({
      /** Matches the question. What it matches is put on record. */
      prompt: patternField,
      allow: keysField,
      deny: keysField,
    })
    .optional(),
  /** The key that breaks a line without sending it, for a program that takes no pasted lines. */
  newline: keyField.optional(),
  interrupt: keysField.optional(),
  /** The keys that send a prompt while the agent works. */
  queue: keysField.optional(),
  quit: keysField.default(["ctrl+d"]),
  /** Added to the command after a kill, to take up the last conversation. */
  resume: z.array(z.string()).optional(),
  columns: z.int().min(20).max(500).default(120),
  rows: z.int().min(5).max(500).default(50),
});
export type TerminalSettings = z.infer<typeof terminalSchema>;

function meansOf({ interrupt, resume, permission, queue }: TerminalSettings): Means[] {
  const means: Means[] = ["keys"];
  if (interrupt) means.push("interrupt");
  if (resume) means.push("kill");
  if (permission) means.push("permission");
  if (queue) means.push("type");
  return means;
}

/** One program's terminal interface. The emulator is loaded only when a session needs it. */
export function terminalProtocol(
  settings: TerminalSettings,
): Required<Omit<OutputProtocol, "parse" | "reportsUsage">> {
  return {
    id: TERMINAL_OUTPUT,
    means: meansOf(settings),
    async hold(context, launch) {
      const { TerminalConversation } = await import("./conversation.ts");
      return new TerminalConversation(context, launch, settings);
    },
  };
}
