import { lockHolder } from "@dhelix-e2e/base";
import { hasNoRoom, releaseReserveIfFull } from "@dhelix-e2e/daemon/machine/reserve";
import { Connection } from "@dhelix-e2e/daemon/redis/connection";
import { siteOf, type WhereOptions } from "@dhelix-e2e/library/runs/open";
import { say } from "../output/print.ts";
import { retentionFromEnvironment } from "./daemon.ts";

const DEFAULT_AGE_MS = 30 * 86_400_000;

type PruneOptions = WhereOptions & { olderThan?: number; keep?: number; dryRun?: boolean };

export async function prune({ olderThan, keep, dryRun, ...where }: PruneOptions): Promise<void> {
  const olderThanMs =
    olderThan ?? (keep === undefined ? (retentionFromEnvironment() ?? DEFAULT_AGE_MS) : 0);
  const site = siteOf(where);
  releaseReserveIfFull(site.home);
  const hasDaemon = lockHolder(site.files.dir) !== undefined;
  // On a full disk the private Redis cannot run, and room must be made without it.
  const hasRedis = site.shared !== undefined || (hasDaemon && !hasNoRoom(site.home));
  if (hasRedis) await Connection.check(site);
  const { prune: pruneRuns } = await import("@dhelix-e2e/daemon/queue/prune");
  const rules = { olderThanMs, keep, dryRun };
  const { runs, unfinished } = await (hasRedis
    ? Connection.once(site, (redis) => pruneRuns(site, redis, rules))
    : pruneRuns(site, undefined, rules));
  for (const id of runs) process.stdout.write(`${id}\n`);
  const count = `${runs.length} ${runs.length === 1 ? "run" : "runs"}`;
  say(`${dryRun ? "Would delete" : "Deleted"} ${count}.`);
  if (unfinished.length > 0) {
    say(`Kept, because they are unfinished: ${unfinished.join(", ")}. Cancel them first.`);
  }
}
