/** Aborts on Ctrl-C or a request to terminate, in place of dying, so that clean-up can finish. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => controller.abort());
  }
  return controller.signal;
}
