import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { RunFolder, type RunStore, removeUnusedTasks } from "@dhelix-e2e/core/run";
import { removeUnusedImages } from "@dhelix-e2e/sandbox";
import { removeTree } from "@dhelix-e2e/sandbox/workspace";
import type { Redis } from "ioredis";
import { removeUnusedBuilds } from "../machine/builds.ts";
import type { Site } from "../machine/site.ts";
import { snapshotsFolder } from "./agent-snapshot.ts";
import { Jobs } from "./jobs.ts";
import { removeOldNights } from "./nights.ts";
import { placementOf } from "./placement.ts";
import { queuedRunIds, RunRecords } from "./records.ts";
import { sweepRoster } from "./roster.ts";

/** A snapshot is made before its run is stored, so a new one may belong to a run that is not there yet. */
const SNAPSHOT_GRACE_MS = 60_000;

export interface PruneRules {
  olderThanMs: number;
  /** This many of the newest runs stay, whatever their age. */
  keep?: number;
  dryRun?: boolean;
}

/** A Harbor task's image is known only to the sessions that built or used it. */
function imagesOf(store: RunStore, runId: string): { digest: string }[] {
  const { settings, sessions } = store.manifest(runId);
  const built = sessions
    .filter(({ kind, repeat }) => kind === "harbor" && repeat === 0)
    .flatMap(({ id }) => store.summary(runId, id).image ?? []);
  return [...Object.values(settings.images ?? {}), ...built.map((digest) => ({ digest }))];
}

/** A run's id begins with the time at which it was made. */
function createdAt(runId: string): number {
  const iso = runId.replace(
    /^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)-(\d{3}).*/,
    "$1-$2-$3T$4:$5:$6.$7Z",
  );
  return iso === runId ? Number.NaN : Date.parse(iso);
}

async function isOver(site: Site, redis: Redis | undefined, folder: RunFolder): Promise<boolean> {
  const placement = placementOf(folder.store, folder.id);
  if (!placement) return folder.owner() === undefined;
  const isOfThisRedis = placement.redis === site.shared?.label;
  if (!redis || !isOfThisRedis) return folder.has("finished");
  const records = new RunRecords(redis, folder.id);
  if ((await records.head())?.finished ?? true) return true;
  const [{ sessions }, recordOf] = await Promise.all([records.manifest(), records.sessions()]);
  return sessions.every(({ id }) => recordOf(id).verdict);
}

/** A snapshot lives as long as its run, to which `resume` can always add sessions. */
async function removeUnusedSnapshots(store: RunStore): Promise<void> {
  const root = snapshotsFolder(store.home);
  if (!existsSync(root)) return;
  const paths = store.ids().flatMap((id) => placementOf(store, id)?.snapshots ?? []);
  // By name, since the state folder may be reached by more than one path.
  const used = new Set(paths.map((path) => basename(path)));
  for (const path of readdirSync(root).map((name) => join(root, name))) {
    if (!used.has(basename(path)) && Date.now() - statSync(path).mtimeMs > SNAPSHOT_GRACE_MS) {
      await removeTree(path);
    }
  }
}

/** Deletes old runs from this disk and from `redis`. One that is queued or running is never deleted. */
export async function prune(
  site: Site,
  redis: Redis | undefined,
  { olderThanMs, keep = 0, dryRun }: PruneRules,
): Promise<{ runs: string[]; unfinished: string[] }> {
  const { store } = site;
  const stored = store.ids();
  const queued = redis ? await queuedRunIds(redis) : [];
  // A run that is only in a shared Redis is someone else's, and that may be its only copy.
  const old = stored
    .toSorted()
    .slice(0, Math.max(0, stored.length - keep))
    .filter((id) => Date.now() - createdAt(id) >= olderThanMs);
  const runs: string[] = [];
  const unfinished: string[] = [];
  for (const id of old) {
    ((await isOver(site, redis, new RunFolder(store, id))) ? runs : unfinished).push(id);
  }
  if (dryRun) return { runs, unfinished };

  if (redis) {
    // The private Redis may still hold runs that were pruned from the disk while it was down.
    const orphans = site.shared ? [] : queued.filter((id) => !existsSync(store.runDir(id)));
    const jobs = new Jobs(redis);
    for (const id of [...runs, ...orphans]) {
      if (queued.includes(id)) await jobs.removeRun(id);
    }
    await sweepRoster(redis);
  }
  for (const id of runs) await store.remove(id);
  await removeUnusedSnapshots(store);
  await removeUnusedBuilds(store);
  removeOldNights(store, olderThanMs);
  await removeUnusedTasks(olderThanMs);
  await removeUnusedImages(
    store.home,
    () => store.ids().flatMap((id) => imagesOf(store, id)),
    olderThanMs,
  );
  return { runs, unfinished };
}
