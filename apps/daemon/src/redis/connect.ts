import { messageOf, within } from "@dhelix-e2e/base";
import { Redis } from "ioredis";
import { REDIS_URL_VARIABLE, type RedisTarget, RedisUnusable } from "../machine/redis-target.ts";

/** Short enough for a command to give up within two seconds of its start. */
const GREETING_MS = 1000;
const COMMAND_MS = 30_000;
const RECONNECT_MS = 250;

export function unreachable({ label }: RedisTarget, why: string): RedisUnusable {
  const fix = /NOAUTH|WRONGPASS/.test(why)
    ? "Put its password in the URL, like redis://:password@host:6379."
    : `Check that it runs, and that --redis or ${REDIS_URL_VARIABLE} is right. \`dhelix-e2e run\` needs no Redis.`;
  return new RedisUnusable(`Redis at ${label} cannot be used: ${why.replace(/\.$/, "")}.`, fix);
}

/** For a command: fails at once when Redis is down or frozen, and never reconnects. */
export async function connectOnce(target: RedisTarget, greetingMs = GREETING_MS): Promise<Redis> {
  const redis = new Redis({
    ...target.options,
    lazyConnect: true,
    retryStrategy: () => null,
    commandTimeout: COMMAND_MS,
    disconnectTimeout: 0,
  });
  let firstError: unknown;
  redis.on("error", (error) => {
    firstError ??= error;
  });
  try {
    await within(greetingMs, redis.connect());
    // A database that does not exist is only reported as an event.
    if (firstError) throw firstError;
    return redis;
  } catch (error) {
    redis.disconnect();
    throw unreachable(target, messageOf(firstError ?? error));
  }
}

/** For a daemon: commands wait, in order, for as long as Redis is away. */
export function connectForever(target: RedisTarget): Redis {
  return new Redis({
    ...target.options,
    retryStrategy: () => RECONNECT_MS,
    maxRetriesPerRequest: null,
    keepAlive: 5000,
    disconnectTimeout: 0,
  });
}
