import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { codeOf } from "@dhelix-e2e/base";

/** A listening port is a lock that spans users and daemons, and that a crash releases. */
const LOCK_PORT = 28_417;
const RETRY_MS = 250;

/** Waits until no other session on this host holds the lock. Returns the way to release it. */
export async function takeHostLock(signal: AbortSignal, onWait: () => void): Promise<() => void> {
  for (let attempt = 0; ; attempt++) {
    const server = createServer((connection) => connection.destroy());
    try {
      await once(server.listen(LOCK_PORT, "127.0.0.1"), "listening");
      return () => server.close();
    } catch (error) {
      if (codeOf(error) !== "EADDRINUSE") throw error;
    }
    if (attempt === 0) onWait();
    await delay(RETRY_MS, undefined, { signal });
  }
}
