import { InputError } from "@dhelix-e2e/base";
import { TERMINAL_OUTPUT } from "@dhelix-e2e/core";
import type { TerminalSettings } from "../terminal/protocol.ts";
import { requirePty } from "../terminal/pty.ts";

interface TerminalFields {
  id: string;
  command: string[];
  protocol: string;
  terminal?: TerminalSettings;
  userCan?: unknown;
}

/** Throws InputError unless an agent file's fields for the terminal go together, and can work on this machine. */
export function checkTerminalFields(
  file: TerminalFields,
  selector: string,
  path: string | undefined,
): void {
  if (file.protocol !== TERMINAL_OUTPUT) {
    if (!file.terminal) return;
    throw new InputError(
      `${selector} has "terminal", but its protocol is ${file.protocol}.`,
      'Write "protocol: terminal".',
    );
  }
  if (!file.terminal) {
    throw new InputError(
      `${selector} does not say how to tell from the screen that the agent is ready.`,
      "Add a pattern that matches then, such as: terminal: { ready: '^>$' }",
    );
  }
  if (file.command.some((word) => word.includes("{prompt}"))) {
    throw new InputError(
      "In a terminal, prompts are typed.",
      `Take "{prompt}" out of ${selector}.`,
    );
  }
  if (file.userCan) {
    throw new InputError(
      `In a terminal, what a user can do follows from "interrupt", "resume", "queue" and "permission".`,
      `Take "userCan" out of ${selector}.`,
    );
  }
  requirePty(file.id, path);
}
