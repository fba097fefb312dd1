import { keyField, keysField, type Means, TERMINAL_OUTPUT } from "@dhelix-e2e/core";
import { patternField } from "@dhelix-e2e/core/checks";
import * as z from "zod";
import type { OutputProtocol } from "../drivers/output.ts";

/** How to read one program's screen and work its keyboard. Patterns are matched against the visible text. */
export const terminalSchema = z.strictObject({
  ready: patternField.describe(
    "Matches the screen while the agent waits for a prompt. The first match may take up to 90 s.",
  ),
  busy: patternField
    .optional()
    .describe(
      "Matches while it works, and outranks `ready`. A program that always shows its input line needs it.",
    ),
  error: patternField
    .optional()
    .describe(
      "Matches an error that it reports. One that is new in a turn, and still shown at its end, fails that turn.",
    ),
  permission: z
    .strictObject({
      prompt: patternField.describe("Matches its question."),
      allow: keysField.describe("The keys that say yes."),
      deny: keysField.describe("The keys that say no."),
    })
    .optional()
    .describe("How it asks for permission."),
  newline: keyField
    .optional()
    .describe(
      "The key that breaks a line without sending it, for a program that takes no pasted lines.",
    ),
  interrupt: keysField.optional().describe("The keys that stop a turn."),
  queue: keysField.optional().describe("The keys that send a prompt during a turn."),
  quit: keysField.default(["ctrl+d"]).describe("The keys that end the program."),
  resume: z
    .array(z.string())
    .optional()
    .describe(
      "Arguments that are added to the command after a kill, to take up the last conversation.",
    ),
  columns: z.int().min(20).max(500).default(120).describe("The width of the screen."),
  rows: z.int().min(5).max(500).default(50).describe("The height of the screen."),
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
