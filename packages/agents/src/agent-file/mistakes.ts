/** The mistakes in an agent file that its schema cannot see. */
import { InputError, valueAtPath } from "@dhelix-e2e/base";
import { isTypoOf } from "@dhelix-e2e/base/input";
import { type FeatureName, PLACEHOLDER, TERMINAL_OUTPUT } from "@dhelix-e2e/core";
import { requirePty } from "../terminal/pty.ts";
import { type AgentFile, takesPrompt } from "./schema.ts";

const OF_SESSION = ["dir", "gateway", "token", "model", "home"];
const OF_TURN = [...OF_SESSION, "prompt", "conversation"];
const OF_FEATURE: Partial<Record<FeatureName, string[]>> = {
  allowCommand: ["command"],
  denyTool: ["tool"],
  blockingHook: ["tool", "program"],
  mcp: ["name", "program"],
  changeModel: ["to"],
};

/** A letter more, or another in a short name, mostly makes a word of its own: {mode}, {tokens}, {host}. */
function isMisspelling(name: string, meant: string): boolean {
  const letters = (word: string): string => [...word.toLowerCase()].sort().join("");
  const mayBeWord = meant.length < 6 || name.startsWith(meant);
  return isTypoOf(name, meant) && (!mayBeWord || letters(name) === letters(meant));
}

/**
 * Throws InputError for a placeholder that is misspelt, or has no value where it stands. Other words in braces may be
 * the agent's own syntax, and pass as they are.
 */
export function requireKnownPlaceholders(file: AgentFile, selector: string): void {
  const fields = {
    command: takesPrompt(file) ? OF_TURN : OF_SESSION,
    laterCommand: OF_TURN,
    env: OF_SESSION,
    home: OF_SESSION,
    prepare: ["dir"],
    version: ["dir"],
  };
  const ofFeatures = Object.keys(file.features ?? {}).map((name): [string, string[]] => [
    `features.${name}`,
    [...OF_SESSION, ...(OF_FEATURE[name as FeatureName] ?? [])],
  ]);
  for (const [field, valid] of [...Object.entries(fields), ...ofFeatures]) {
    const text = JSON.stringify(valueAtPath(file, `$.${field}`) ?? "");
    for (const [written, name = ""] of text.matchAll(PLACEHOLDER)) {
      if (file.literal?.includes(name)) continue;
      const meant = [...OF_TURN, ...valid].find((one) => isMisspelling(name, one));
      // A file in HOME may be a template of the agent's own, with its own {prompt}.
      const holdsFiles = field === "home" || field.startsWith("features.");
      const isMisplaced = !holdsFiles && OF_TURN.includes(name) && !valid.includes(name);
      if (!meant && !isMisplaced) continue;
      const choices = `${field} may hold ${valid.map((one) => `{${one}}`).join(", ")}. To pass it as it is, add \`literal: [${name}]\`.`;
      throw new InputError(
        `${selector}: ${written} in ${field} would not be filled in.`,
        meant ? `Did you mean {${meant}}? ${choices}` : choices,
      );
    }
  }
}

/** Throws InputError unless an agent file's fields for the terminal go together, and can work on this machine. */
export function checkTerminalFields(file: AgentFile, selector: string, path?: string): void {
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
  if (takesPrompt(file)) {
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
