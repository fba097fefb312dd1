const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** Aborts on Ctrl-C or a request to terminate, in place of dying, so that clean-up can finish. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ENDING_SIGNALS) {
    process.on(signal, () => controller.abort());
  }
  return controller.signal;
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
