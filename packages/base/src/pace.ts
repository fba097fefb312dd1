import { setImmediate } from "node:timers/promises";

const SLICE_MS = 10;

let sliceEndsAt = 0;

/** Await it between the steps of long work. Every few milliseconds it lets other sessions' timers and sockets run. */
export async function pace(): Promise<void> {
  if (performance.now() < sliceEndsAt) return;
  await setImmediate();
  sliceEndsAt = performance.now() + SLICE_MS;
}
