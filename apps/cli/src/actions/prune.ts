import { lockHolder } from "@dhelix-e2e/base";
import { releaseReserveIfFull } from "@dhelix-e2e/daemon/machine/reserve";
import { siteOf, type WhereOptions, withConnection } from "@dhelix-e2e/library/runs/open";
import { freeBytes } from "@dhelix-e2e/sandbox/workspace";
import { say } from "../output/print.ts";
import { retentionFromEnvironment } from "./daemon.ts";

const DEFAULT_AGE_MS = 30 * 86_400_000;
const NO_ROOM_BYTES = 1024 * 1024;

type PruneOptions = WhereOptions & { olderThan?: number; keep?: number; dryRun?: boolean };

export function prune({ olderThan, keep, dryRun, ...where }: PruneOptions): Promise<void> {
  const olderThanMs =
    olderThan ?? (keep === undefined ? (retentionFromEnvironment() ?? DEFAULT_AGE_MS) : 0);
  const site = siteOf(where);
  return withConnection(site, async (connection) => {
    releaseReserveIfFull(site.home);
    const hasDaemon = lockHolder(site.files.dir) !== undefined;
    // On a full disk the private Redis cannot run, and room must be made without it.
    const hasRedis =
      site.shared !== undefined || (hasDaemon && freeBytes(site.home) > NO_ROOM_BYTES);
    if (hasRedis) await connection.check();
    const { prune: pruneRuns } = await import("@dhelix-e2e/daemon/queue/prune");
    const rules = { olderThanMs, keep, dryRun };
    const { runs, unfinished } = await (hasRedis
      ? connection.use((redis) => pruneRuns(site, redis, rules))
      : pruneRuns(site, undefined, rules));
    for (const id of runs) process.stdout.write(`${id}\n`);
    say(
      `${dryRun ? "Would delete" : "Deleted"} ${runs.length} ${runs.length === 1 ? "run" : "runs"}.`,
    );
    if (unfinished.length > 0) {
      say(`Kept, because they are unfinished: ${unfinished.join(", ")}. Cancel them first.`);
    }
  });
}
