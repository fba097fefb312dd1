import { InputError, messageOf, until } from "@dhelix-e2e/base";
import type { Redis } from "ioredis";
import type { Site } from "../machine/site.ts";

/** The private Redis may be loading its data, or being restarted by the daemon. */
const PRIVATE_PATIENCE_MS = 10_000;

/** A command's link to Redis. It is made on first use, so commands that read the disk never load ioredis. */
export class Connection {
  private redis: Redis | undefined;

  private constructor(readonly site: Site) {}

  static during<T>(site: Site, work: (connection: Connection) => Promise<T>): Promise<T> {
    const connection = new Connection(site);
    return work(connection).finally(() => connection.close());
  }

  static once<T>(site: Site, work: (redis: Redis) => Promise<T>): Promise<T> {
    return Connection.during(site, (connection) => connection.use(work));
  }

  static check(site: Site): Promise<void> {
    return Connection.during(site, (connection) => connection.check());
  }

  /** Runs `work`, and words a failure of Redis as the user's to fix. */
  async use<T>(work: (redis: Redis) => Promise<T>): Promise<T> {
    const { connectOnce, unreachable } = await import("./connect.ts");
    if (this.redis?.status !== "ready") {
      this.close();
      if (!this.site.shared) await this.awaitPrivateRedis();
      const greetingMs = this.site.shared ? undefined : PRIVATE_PATIENCE_MS;
      this.redis = await connectOnce(this.site.redis, greetingMs);
    }
    try {
      return await work(this.redis);
    } catch (error) {
      const isRedis =
        this.redis?.status !== "ready" || /ReplyError|Command timed out/.test(String(error));
      if (!isRedis || error instanceof InputError) throw error;
      throw unreachable(this.site.redis, messageOf(error));
    }
  }

  /** Refuses, before anything slow is done, if a run could not be queued. */
  async check(): Promise<void> {
    if (this.site.shared) return this.use(async () => undefined);
    const { findRedisServer, PrivateRedis } = await import("./private-server.ts");
    const server = new PrivateRedis(this.site.files);
    if (server.process()) await server.requireNotFrozen();
    else findRedisServer();
  }

  private close(): void {
    this.redis?.disconnect();
    this.redis = undefined;
  }

  private async awaitPrivateRedis(): Promise<void> {
    const server = new (await import("./private-server.ts")).PrivateRedis(this.site.files);
    await server.requireNotFrozen();
    const isUp = async (): Promise<boolean> => !["down", "loading"].includes(await server.ping());
    await until(PRIVATE_PATIENCE_MS, isUp);
  }
}
