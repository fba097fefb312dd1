import { formatDuration } from "@dhelix-e2e/base/input";
import type { Redis } from "ioredis";

const DEFAULT_PATIENCE_MS = 30 * 60_000;
const MIN_WAIT_MS = 2000;
const MAX_WAIT_MS = 60_000;
const MAX_REASON_LENGTH = 200;

/** A model's service is failing. */
export interface Outage {
  since: number;
  /** No session of the model starts before this. */
  retryAt: number;
  /** What `status` and `tail` say. */
  reason: string;
}

/** Which of a run's models have answered, and which are being waited for. All workers share it. */
export class Outages {
  constructor(
    private readonly redis: Redis,
    private readonly answeredKey: string,
    private readonly outagesKey: string,
  ) {}

  async noteAnswer(model: string): Promise<void> {
    await Promise.all([
      this.redis.sadd(this.answeredKey, model),
      this.redis.hdel(this.outagesKey, model),
    ]);
  }

  async of(model: string): Promise<Outage | undefined> {
    const stored = await this.redis.hget(this.outagesKey, model);
    return stored === null ? undefined : JSON.parse(stored);
  }

  /**
   * Holds the model's sessions for a while. Undefined when waiting is no use: a service that never answered may not
   * exist at all, and patience ends.
   */
  async hold(
    model: string,
    failure: string,
    patienceMs = DEFAULT_PATIENCE_MS,
  ): Promise<Outage | undefined> {
    if (!(await this.redis.sismember(this.answeredKey, model))) return undefined;
    const now = Date.now();
    const known = await this.of(model);
    const since = known?.since ?? now;
    const lastedMs = now - since;
    if (lastedMs >= patienceMs) return undefined;
    // Waiting half as long again as it has lasted backs off, however many sessions report it.
    const backoffMs = Math.max(lastedMs / 2, MIN_WAIT_MS);
    const waitMs = Math.min(backoffMs, MAX_WAIT_MS, patienceMs - lastedMs);
    const reason =
      known?.reason ??
      `the service of ${model}, for up to ${formatDuration(patienceMs)}. ${failure.slice(0, MAX_REASON_LENGTH)}`;
    const outage = { since, retryAt: now + waitMs, reason };
    await this.redis.hset(this.outagesKey, model, JSON.stringify(outage));
    return outage;
  }
}
