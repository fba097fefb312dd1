import { readPart } from "@dhelix-e2e/base/input";
import type { RunManifest, RunState, Verdict } from "@dhelix-e2e/core";
import { RunFolder, type RunStore } from "@dhelix-e2e/core/run";
import { readEventFile } from "@dhelix-e2e/core/session";
import type { DaemonSighting } from "../control/client.ts";
import { sessionKey } from "../control/protocol.ts";
import { namesIn } from "../machine/folders.ts";
import type { Placement } from "../queue/contract.ts";
import {
  type Cursor,
  hasEnded,
  type Reading,
  type RunReader,
  type RunStanding,
  type SessionStanding,
  unservedQueue,
} from "./reader.ts";

/** Enough of a log's first line to hold its time, which tells one attempt from another. */
const OPENING_BYTES = 48;

function openingOf(path: string): string | undefined {
  const bytes = readPart(path, 0, OPENING_BYTES);
  return bytes.length === OPENING_BYTES ? bytes.toString("latin1") : undefined;
}

/** Reads a run from the state folder. It needs no Redis, and asks the daemon only what that is doing now. */
export class DiskReader implements RunReader {
  readonly isShared = false;
  manifest: RunManifest;
  private readonly folder: RunFolder;
  private readonly verdicts = new Map<string, Verdict>();

  constructor(
    private readonly store: RunStore,
    runId: string,
    readonly placement: Placement | undefined,
    private readonly findDaemon: () => Promise<DaemonSighting | undefined>,
  ) {
    this.manifest = store.manifest(runId);
    this.folder = new RunFolder(store, runId);
  }

  async standing(): Promise<RunStanding> {
    const { folder, placement } = this;
    // Asked before the logs are read, so that a process which ends in between is not taken for dead.
    const isFinished = folder.has("finished");
    // An audit adds sessions as it goes, and a decided comparison drops some.
    const { search, settings } = this.manifest;
    if (search || settings.untilDecided) this.manifest = this.store.manifest(folder.id);
    const daemon =
      placement && !placement.redis && !isFinished ? await this.findDaemon() : undefined;
    const isTended =
      !isFinished && (placement ? daemon !== undefined : folder.owner() !== undefined);
    const begun = new Set(namesIn(this.store.sessionDir(folder.id, "")));
    const sessions = this.manifest.sessions.map(({ id }): SessionStanding => {
      const verdict = begun.has(id) ? this.verdictOf(id) : undefined;
      if (verdict) return { status: verdict };
      return isTended ? this.underWay(id, begun.has(id), daemon) : { status: "interrupted" };
    });
    if (isTended) return { phase: "active", sessions };
    if (!sessions.every(hasEnded)) {
      return { phase: "interrupted", note: this.whyInterrupted(), sessions };
    }
    const note = readPart(folder.problemFile, 0).toString() || undefined;
    return { phase: "finished", note, sessions };
  }

  async read(sessionId: string, cursor?: Cursor): Promise<Reading> {
    const path = this.store.eventsPath(this.folder.id, sessionId);
    const attempt = openingOf(path);
    if (attempt === undefined) return { events: [], cursor };
    const from = cursor?.attempt === attempt ? cursor.position : 0;
    const { events, offset } = readEventFile(path, from);
    return { events, cursor: { attempt, position: offset } };
  }

  async state(): Promise<RunState> {
    return this.store.state(this.folder.id);
  }

  private verdictOf(sessionId: string): Verdict | undefined {
    const verdict = this.verdicts.get(sessionId) ?? this.folder.endOf(sessionId)?.verdict;
    if (verdict && verdict !== "cancelled") this.verdicts.set(sessionId, verdict);
    return verdict;
  }

  private underWay(
    sessionId: string,
    hasBegun: boolean,
    daemon: DaemonSighting | undefined,
  ): SessionStanding {
    const status = daemon?.status;
    const queue = this.placement?.queue ?? "";
    if (!status) return { status: hasBegun ? "running" : "waiting" };
    const key = sessionKey(this.folder.id, sessionId);
    if (status.sessions.includes(key)) return { status: "running", worker: status.name };
    if (!status.redisConnected) return { status: "waiting", reason: "the daemon's Redis is away" };
    const reason = status.queues.includes(queue) ? status.waiting[key] : unservedQueue(queue);
    return { status: "waiting", reason };
  }

  private whyInterrupted(): string {
    const { placement, folder } = this;
    if (placement?.redis) {
      return `It is queued on ${placement.redis}. Pass --redis to see it there.`;
    }
    const why = placement ? "The daemon is not running." : "The process that ran it has ended.";
    return `${why} \`dhelix-e2e resume ${folder.id}\` runs the rest.`;
  }
}
