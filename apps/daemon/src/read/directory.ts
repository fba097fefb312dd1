import { join } from "node:path";
import { orNothing, unique } from "@dhelix-e2e/base";
import { RunFolder, type RunStore, resolveRunId } from "@dhelix-e2e/core/run";
import { type DaemonSighting, findDaemon } from "../control/client.ts";
import type { WorkerInfo } from "../control/protocol.ts";
import { namesIn } from "../machine/folders.ts";
import { Site } from "../machine/site.ts";
import { placementOf } from "../queue/placement.ts";
import { queuedRunIds, unfinishedRunIds } from "../queue/records.ts";
import { listWorkers } from "../queue/roster.ts";
import type { Connection } from "../redis/connection.ts";
import { DiskReader } from "./disk.ts";
import type { RunReader } from "./reader.ts";
import { SharedReader } from "./shared.ts";

/** One answer of the daemon serves a whole listing, but is too old for a `tail`'s next look. */
const SIGHTING_MS = 50;

/** The runs on this disk and, when one is named, in a shared Redis. */
export class RunDirectory {
  readonly site: Site;
  readonly store: RunStore;
  private sighting: { at: number; daemon: DaemonSighting | undefined } | undefined;

  constructor(readonly connection: Connection) {
    this.site = connection.site;
    this.store = this.site.store;
  }

  /** The newest `limit` ids that start with `prefix`, oldest first. Only those are looked into. */
  async ids(limit = Number.POSITIVE_INFINITY, prefix = ""): Promise<string[]> {
    const root = join(this.store.home, "runs");
    const queued = new Set(this.site.shared ? await this.connection.use(queuedRunIds) : []);
    const names = [...new Set([...namesIn(root), ...queued])].sort();
    const ids: string[] = [];
    for (const id of names.reverse()) {
      if (ids.length >= limit) break;
      if (id.startsWith(prefix) && (queued.has(id) || this.store.has(id))) {
        ids.push(id);
      }
    }
    return ids.reverse();
  }

  /** The runs that are queued or that a process is running, oldest first. No log is read to find them. */
  async openIds(): Promise<string[]> {
    const isOpenHere = (id: string): boolean => {
      const folder = new RunFolder(this.store, id);
      if (folder.has("finished")) return false;
      const placement = orNothing(() => placementOf(this.store, id));
      return placement ? !placement.redis : folder.owner() !== undefined;
    };
    const shared = this.site.shared ? await this.connection.use(unfinishedRunIds) : [];
    return unique([...this.store.ids().filter(isOpenHere), ...shared]).sort();
  }

  async labelOf(runId: string): Promise<string | undefined> {
    if (this.store.has(runId)) return this.store.labelOf(runId);
    return (await this.reader(runId).catch(() => undefined))?.manifest.label;
  }

  /** Takes whatever `resolveRunId` does. */
  async open(reference: string): Promise<RunReader> {
    return this.reader(await resolveRunId(reference, this));
  }

  async reader(runId: string): Promise<RunReader> {
    const inRedis = this.site.shared && (await SharedReader.open(this.connection, runId));
    return (
      inRedis ??
      new DiskReader(this.store, runId, placementOf(this.store, runId), () => this.privateDaemon())
    );
  }

  async workers(): Promise<WorkerInfo[]> {
    if (this.site.shared) return this.connection.use(listWorkers);
    const { status } = (await this.privateDaemon()) ?? {};
    if (!status) return [];
    const { name, pid, version, queues, concurrency, sessions } = status;
    return [{ name, pid, version, queues, concurrency, sessions }];
  }

  private async privateDaemon(): Promise<DaemonSighting | undefined> {
    if (!this.sighting || performance.now() - this.sighting.at > SIGHTING_MS) {
      const daemon = await findDaemon(new Site(this.store.home, undefined).files);
      this.sighting = { at: performance.now(), daemon };
    }
    return this.sighting.daemon;
  }
}
