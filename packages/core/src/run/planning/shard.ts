import { InputError } from "@dhelix-e2e/base/errors";

/**
 * One part of a run's sessions, such as `2/4`. They are dealt out in turn and keep their numbers, so the parts of
 * one selection hold each session once. Throws InputError.
 */
export function shardOf<T>(sessions: T[], shard: string | undefined): T[] {
  if (shard === undefined) return sessions;
  const [, part = 0, parts = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(shard)?.map(Number) ?? [];
  if (part < 1 || part > parts) {
    throw new InputError(
      `--shard ${shard} names no part of the run.`,
      "Give the part, counted from 1, and the number of parts, such as --shard 2/4.",
    );
  }
  if (part > sessions.length) {
    throw new InputError(
      `Shard ${shard} is empty, and a run of nothing cannot pass.`,
      `Split this selection into at most ${sessions.length}.`,
    );
  }
  return sessions.filter((_, at) => at % parts === part - 1);
}
