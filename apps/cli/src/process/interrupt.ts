import { EXIT } from "@dhelix-e2e/core";
import { say } from "../output/print.ts";

export const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Aborts on Ctrl-C or a request to terminate, in place of dying, so that clean-up can finish. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ENDING_SIGNALS) {
    process.on(signal, () => controller.abort());
  }
  return controller.signal;
}

/** Does a command's work. Whatever it throws once it has been interrupted only means that. */
export async function interruptibly(
  work: (signal: AbortSignal) => Promise<void>,
  farewell?: string,
): Promise<void> {
  const signal = interruptSignal();
  try {
    await work(signal);
  } catch (error) {
    if (!signal.aborted) throw error;
    if (farewell) say(farewell);
    process.exitCode = EXIT.interrupted;
  }
}

/**
 * For a command that writes the user's files in synchronous code. A signal still ends the process, but Node calls a
 * listener only between two pieces of such code, so a write is either whole or not begun.
 */
export function holdSignalsDuringWrites(): void {
  for (const signal of ENDING_SIGNALS) {
    process.once(signal, () => process.kill(process.pid, signal));
  }
}
