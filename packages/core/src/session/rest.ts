import { setTimeout as delay } from "node:timers/promises";
import { isAtWork, linuxProcesses, type Sandbox, withDescendants } from "@dhelix-e2e/sandbox";

/** The most time that an agent gets to take in what it was sent and to save its state. No person is quicker. */
const REACTION_MS = 1000;
const LOOK_MS = 25;
/** Looks are counted, and not time, so that a busy machine makes the wait longer and never shorter. */
const LOOKS_AT_REST = 6;

/**
 * Resolves when the agent has taken in what it was sent: all its processes have been asleep for a while. An agent that
 * saves on a timer sleeps too, so before a kill `hasSaved` must also hold.
 */
export async function awaitRest(sandbox: Sandbox, hasSaved?: () => boolean): Promise<void> {
  const leaders = sandbox.leaders();
  if (leaders.length === 0) return;
  if (process.platform !== "linux") return delay(REACTION_MS);
  const deadline = performance.now() + REACTION_MS;
  const processes = withDescendants(linuxProcesses(), ({ pid }) => leaders.includes(pid));
  let looksAtRest = 0;
  while (performance.now() < deadline) {
    await delay(LOOK_MS);
    looksAtRest = processes.some(({ pid }) => isAtWork(pid)) ? 0 : looksAtRest + 1;
    if (looksAtRest < LOOKS_AT_REST) continue;
    if (hasSaved?.() ?? true) return;
    looksAtRest = 0;
  }
}
