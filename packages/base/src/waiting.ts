import { setTimeout as delay } from "node:timers/promises";
import { formatDuration } from "./units.ts";

export class NoAnswer extends Error {}

export async function within<T>(ms: number, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    // An answer may have arrived while this process was busy; read it before giving up.
    timer = setTimeout(
      () => setImmediate(reject, new NoAnswer(`it gave no answer in ${formatDuration(ms)}`)),
      ms,
    );
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** Whether a condition came true in time. */
export async function until(
  ms: number,
  condition: () => boolean | Promise<boolean>,
  everyMs = 25,
): Promise<boolean> {
  const deadline = performance.now() + ms;
  while (!(await condition())) {
    if (performance.now() > deadline) return false;
    await delay(everyMs);
  }
  return true;
}

/** The work goes on; the caller only ceases to wait for it. */
export function unlessAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal.reason);
    if (signal.aborted) giveUp();
    signal.addEventListener("abort", giveUp);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", giveUp));
  });
}
