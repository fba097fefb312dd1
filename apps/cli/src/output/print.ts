import { neutralize } from "@dhelix-e2e/base/terminal-text";

/** For the user, on stderr, so that stdout holds only what a script would read. */
export function say(message: string): void {
  process.stderr.write(`${neutralize(message)}\n`);
}

export const warn = (message: string): void => say(`warning: ${message}`);

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}
