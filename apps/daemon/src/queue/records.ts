import type { FrozenRun, RunManifest, Spend } from "@dhelix-e2e/core";
import { parseRunFile } from "@dhelix-e2e/core/run";
import { type Closing, endEvent } from "@dhelix-e2e/core/session";
import type { ChainableCommander, Redis } from "ioredis";
import { KEY_PREFIX, type Placement, type RunHead, type SessionRecord } from "./contract.ts";
import { Outages } from "./outages.ts";
import { type ScriptName, scriptOf } from "./scripts.ts";

const RUNS_KEY = `${KEY_PREFIX}:runs`;
const UNTOUCHED: SessionRecord = { attempt: 0, losses: 0 };

/** Oldest first. */
export function queuedRunIds(redis: Redis): Promise<string[]> {
  return redis.zrangebylex(RUNS_KEY, "-", "+");
}

export async function unfinishedRunIds(redis: Redis): Promise<string[]> {
  const ids = await queuedRunIds(redis);
  // One run that cannot be read must not hide the others.
  const heads = await Promise.all(
    ids.map((id) => new RunRecords(redis, id).head().catch(() => undefined)),
  );
  return ids.filter((_, at) => heads[at]?.finished === false);
}

async function commit(transaction: ChainableCommander): Promise<void> {
  const failure = (await transaction.exec())?.find(([error]) => error)?.[0];
  if (failure) throw failure;
}

/** One run's data in Redis: what was frozen, and each session's standing, events and journal. */
export class RunRecords {
  readonly outages: Outages;
  private readonly key: string;

  constructor(
    private readonly redis: Redis,
    readonly runId: string,
  ) {
    this.key = `${KEY_PREFIX}:run:${runId}`;
    this.outages = new Outages(redis, `${this.key}:answered`, `${this.key}:outages`);
  }

  create({ manifest, inputs }: FrozenRun, placement: Placement): Promise<void> {
    const parts = Object.entries({ manifest, inputs, placement });
    const fields = parts.flatMap(([name, part]) => [name, JSON.stringify(part)]);
    return commit(this.redis.multi().hset(this.key, fields).zadd(RUNS_KEY, 0, this.runId));
  }

  /** `pending` are the sessions that wait for an earlier one to end. */
  beginBatch(batch: number, finishQueue: string, pending: readonly string[]): Promise<void> {
    const transaction = this.redis
      .multi()
      .hset(this.key, { batch, finishQueue })
      .hdel(this.key, "stop", "finished", "published")
      .del(`${this.key}:pending`, `${this.key}:refusals`, `${this.key}:outages`);
    if (pending.length > 0) transaction.rpush(`${this.key}:pending`, ...pending);
    return commit(transaction);
  }

  async head(): Promise<RunHead | undefined> {
    const fields = "placement batch finishQueue fingerprints stop finished revision".split(" ");
    const [placement, batch, finishQueue, fingerprints, stop, finished, revision] =
      await this.redis.hmget(this.key, ...fields);
    if (!placement) return undefined;
    return {
      placement: parseRunFile<Placement>(placement, `Run ${this.runId} in Redis`),
      batch: Number(batch),
      finishQueue: finishQueue ?? "",
      fingerprints: JSON.parse(fingerprints ?? "{}"),
      stop: stop ?? undefined,
      finished: finished === "1",
      revision: Number(revision),
    };
  }

  manifest(): Promise<RunManifest> {
    return this.part("manifest");
  }

  async frozen(): Promise<FrozenRun> {
    return { manifest: await this.manifest(), inputs: await this.part("inputs") };
  }

  async replaceManifest(manifest: RunManifest): Promise<void> {
    await this.redis.hset(this.key, {
      manifest: JSON.stringify(manifest),
      revision: manifest.revision ?? 0,
    });
  }

  async setFingerprints(fingerprints: Record<string, string>): Promise<void> {
    await this.redis.hset(this.key, "fingerprints", JSON.stringify(fingerprints));
  }

  /** Sets a field once for each batch, and says whether this call did. */
  async mark(field: "stop" | "finished" | "published", value = "1"): Promise<boolean> {
    const script =
      'return redis.call("EXISTS", KEYS[1]) == 1 and redis.call("HSETNX", KEYS[1], ARGV[1], ARGV[2])';
    return (await this.redis.eval(script, 1, this.key, field, value)) === 1;
  }

  async stopReason(): Promise<string | undefined> {
    return (await this.redis.hget(this.key, "stop")) ?? undefined;
  }

  /** How many of a model's sessions in a row have now been refused. */
  async countRefusal(model: string, wasRefused: boolean): Promise<number> {
    if (wasRefused) return this.redis.hincrby(`${this.key}:refusals`, model, 1);
    await this.redis.hdel(`${this.key}:refusals`, model);
    return 0;
  }

  async session(sessionId: string): Promise<SessionRecord> {
    const stored = await this.redis.hget(`${this.key}:sessions`, sessionId);
    return stored === null ? UNTOUCHED : JSON.parse(stored);
  }

  async sessions(): Promise<(sessionId: string) => SessionRecord> {
    const all = await this.redis.hgetall(`${this.key}:sessions`);
    return (sessionId) => (all[sessionId] === undefined ? UNTOUCHED : JSON.parse(all[sessionId]));
  }

  eventLines(sessionId: string, from = 0): Promise<string[]> {
    return this.redis.lrange(`${this.key}:events:${sessionId}`, from, -1);
  }

  async journalLines(sessionId: string): Promise<string[]> {
    const entries = Object.entries(await this.redis.hgetall(`${this.key}:journal:${sessionId}`));
    return entries.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, line]) => line);
  }

  async spend(sessionId: string): Promise<{ session: Spend; run: Spend }> {
    const fields = [sessionId, "run"].flatMap((scope) => [`${scope}:tokens`, `${scope}:cost`]);
    const values = await this.redis.hmget(`${this.key}:spend`, ...fields);
    const at = (index: number): Spend => ({
      tokens: Number(values[index]),
      costUsd: Number(values[index + 1]),
    });
    return { session: at(0), run: at(2) };
  }

  /** Runs one of the session scripts, and says whether it was accepted. */
  async change(
    name: ScriptName,
    sessionId: string,
    attempt = 0,
    ...args: (string | number)[]
  ): Promise<boolean> {
    const keys = this.keysOf(sessionId);
    const words = [...keys, sessionId, attempt, ...args];
    return (await this.redis.eval(scriptOf(name), keys.length, ...words)) === 1;
  }

  /** Gives a result to a session that has none. Without `force`, one that a worker holds is left to that worker. */
  async close(sessionId: string, closing: Closing, force: boolean): Promise<void> {
    const position = await this.redis.llen(`${this.key}:events:${sessionId}`);
    const line = JSON.stringify(endEvent(closing, position));
    await this.change("close", sessionId, 0, line, closing.verdict, force ? "force" : "");
  }

  async remove(): Promise<void> {
    const ids = await this.redis.hkeys(`${this.key}:sessions`);
    const keys = new Set(["", ...ids].flatMap((id) => this.keysOf(id)));
    for (const part of ["refusals", "answered", "outages"]) keys.add(`${this.key}:${part}`);
    await commit(
      this.redis
        .multi()
        .unlink([...keys])
        .zrem(RUNS_KEY, this.runId),
    );
  }

  private async part<T extends { formatVersion: number }>(name: keyof FrozenRun): Promise<T> {
    const stored = await this.redis.hget(this.key, name);
    return parseRunFile(stored ?? "", `Run ${this.runId} in Redis`);
  }

  private keysOf(sessionId: string): string[] {
    const parts = ["sessions", `events:${sessionId}`, `journal:${sessionId}`, "pending", "spend"];
    return [this.key, ...parts.map((part) => `${this.key}:${part}`)];
  }
}
