import { InputError } from "@dhelix-e2e/base";
import { type RunManifest, type RunState, type SessionEvent, summarize } from "@dhelix-e2e/core";
import { parseEvent } from "@dhelix-e2e/core/session";
import type { Redis } from "ioredis";
import type { WorkerInfo } from "../control/protocol.ts";
import { machineQueue, type Placement, type SessionRecord } from "../queue/contract.ts";
import { RunRecords } from "../queue/records.ts";
import { listWorkers } from "../queue/roster.ts";
import type { Connection } from "../redis/connection.ts";
import {
  type Cursor,
  hasEnded,
  type Reading,
  type RunReader,
  type RunStanding,
  type SessionStanding,
  unservedQueue,
} from "./reader.ts";

function standingOf(
  record: SessionRecord,
  queue: string,
  workers: readonly WorkerInfo[],
): SessionStanding {
  const { verdict, worker, held, waiting } = record;
  if (verdict) return { status: verdict, worker };
  if (held && !waiting && workers.some(({ name }) => name === worker)) {
    return { status: "running", worker };
  }
  if (!workers.some(({ queues }) => queues.includes(queue))) {
    return { status: "waiting", reason: unservedQueue(queue) };
  }
  const loss = held ? `its worker, ${worker}, was lost` : undefined;
  return { status: "waiting", reason: waiting ?? loss };
}

/** Reads a run from a shared Redis, with no need of any worker's disk. */
export class SharedReader implements RunReader {
  readonly isShared = true;

  private constructor(
    private readonly connection: Connection,
    public manifest: RunManifest,
    readonly placement: Placement,
  ) {}

  static open(connection: Connection, runId: string): Promise<SharedReader | undefined> {
    return connection.use(async (redis) => {
      const records = new RunRecords(redis, runId);
      const head = await records.head();
      return head && new SharedReader(connection, await records.manifest(), head.placement);
    });
  }

  standing(): Promise<RunStanding> {
    return this.use(async (records, redis) => {
      const [head, recordOf, workers] = await Promise.all([
        records.head(),
        records.sessions(),
        listWorkers(redis),
      ]);
      if (!head) throw new InputError(`Run ${this.manifest.id} has been pruned.`);
      // An audit adds sessions as it goes, and a decided comparison drops some.
      if (head.revision > (this.manifest.revision ?? 0)) this.manifest = await records.manifest();
      const sessions = this.manifest.sessions.map(({ id }) =>
        standingOf(recordOf(id), head.placement.queue, workers),
      );
      const isBeingFinished =
        !head.finished && workers.some(({ name }) => machineQueue(name) === head.finishQueue);
      const isOver = sessions.every(hasEnded) && !isBeingFinished;
      return { phase: isOver ? "finished" : "active", sessions };
    });
  }

  read(sessionId: string, cursor?: Cursor): Promise<Reading> {
    return this.use(async (records) => {
      const attempt = `${(await records.session(sessionId)).attempt}`;
      const from = cursor?.attempt === attempt ? cursor.position : 0;
      const events = this.parse(sessionId, await records.eventLines(sessionId, from));
      return { events, cursor: { attempt, position: from + events.length } };
    });
  }

  state(): Promise<RunState> {
    return this.use(async (records) => {
      const summaries = this.manifest.sessions.map(async ({ id }) =>
        summarize(this.parse(id, await records.eventLines(id))),
      );
      return { manifest: this.manifest, summaries: await Promise.all(summaries) };
    });
  }

  /** Says whether it falls to the caller to write `--out`, which no daemon of the enqueuing machine has done. */
  claimPublishing(): Promise<boolean> {
    return this.use((records) => records.mark("published"));
  }

  private use<T>(work: (records: RunRecords, redis: Redis) => Promise<T>): Promise<T> {
    return this.connection.use((redis) => work(new RunRecords(redis, this.manifest.id), redis));
  }

  private parse(sessionId: string, lines: readonly string[]): SessionEvent[] {
    return lines.map((line) => parseEvent(line, `Session ${sessionId} in Redis`));
  }
}
