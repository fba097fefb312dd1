import { keyField, keysField } from "@dhelix-e2e/core";
import { patternField } from "@dhelix-e2e/core/checks";
import * as z from "zod";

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
  quit: keysField.default(["ctrl+d"]),
  /** Added to the command after a kill, to take up the last conversation. */
  resume: z.array(z.string()).optional(),
  columns: z.int().min(20).max(500).default(120),
  rows: z.int().min(5).max(500).default(50),
});
export type TerminalSettings = z.infer<typeof terminalSchema>;
