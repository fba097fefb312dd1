/**
 * Holds a session to its memory, processes and disk by measuring them. Control groups would need root or a service
 * manager, and the kernel's own limits count a user's processes together, or a JVM's unused address space.
 */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { formatSize } from "@dhelix-e2e/base/input";
import { holdMoreThan, IMAGE_COPY, processesBelow, type Sandbox } from "@dhelix-e2e/sandbox";
import { type DiskUse, diskUse, freeBytes, removeFilesAbove } from "@dhelix-e2e/sandbox/workspace";
import type { ResourceLimits } from "../domain/limits.ts";
import { SessionStop, type StopSwitch } from "../domain/stop.ts";
import type { Confinement } from "../toolchains/confinement.ts";

const MIB = 1024 * 1024;
const SAMPLE_MS = 500;
/** Between two walks, a session is taken to have written all that its disk has lost. */
const MAX_WALK_AGE_MS = 30_000;
/** Below this, whoever is filling the disk is stopped, before others feel it. */
const LOW_BYTES = 16 * MIB;
/** Below this, writes are failing, or just were: a daemon that meets a full disk gives up a reserve of 4 MiB. */
const FULL_BYTES = 8 * MIB;

const watches = new Set<ResourceWatch>();

const overLimit = (message: string): SessionStop => new SessionStop("failed", message);

export const fullDiskStop = (message: string): SessionStop =>
  new SessionStop("errored", message, { cause: "harness", diskFull: true });

export class ResourceWatch {
  private readonly sandboxes = new Set<Sandbox>();
  private readonly controller = new AbortController();
  /** Aborts when the session is stopped for what it used. */
  readonly signal: AbortSignal = this.controller.signal;
  private readonly freeAtStart: number;
  private lastWalk: { at: number; free: number; bytes: number };
  private work: Promise<void> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  /** Whether the disk has been full since the session began. */
  metFullDisk = false;
  private turnEndedSinceWalk = false;

  constructor(
    private readonly dir: string,
    private readonly limits: ResourceLimits,
    private readonly stopSwitch: StopSwitch,
  ) {
    this.freeAtStart = freeBytes(dir);
    this.lastWalk = { at: Date.now(), free: this.freeAtStart, bytes: 0 };
    watches.add(this);
    this.sampleAfter(2 * SAMPLE_MS);
  }

  /** The same confinement, with all its sandboxes watched. */
  over(confinement: Confinement): Confinement {
    const create: Confinement["create"] = async (...args) => {
      // A check is about to copy the workspace, and would write out a sparse file in full.
      await this.enqueue(async () => {
        if (this.turnEndedSinceWalk) await this.checkDisk(true);
      });
      const sandbox = await confinement.create(...args);
      this.follow(sandbox);
      return sandbox;
    };
    return { ...confinement, create };
  }

  follow(sandbox: Sandbox): void {
    this.sandboxes.add(sandbox);
  }

  /** For the end of a turn, so that a quick writer does not slip between two samples. A sparse file waits for a walk. */
  afterTurn(isLast: boolean): Promise<void> {
    this.turnEndedSinceWalk = true;
    return this.enqueue(() => this.checkDisk(isLast));
  }

  /** Cheap enough for every exchange, so that a disk which is full for a moment does not slip between two samples. */
  noteFreeRoom(): number {
    const free = freeBytes(this.dir);
    if (free >= FULL_BYTES) return free;
    for (const watch of watches) {
      watch.metFullDisk ||= watch === this || freeBytes(watch.dir) < FULL_BYTES;
    }
    return free;
  }

  /** Call it before the session's folders are removed. */
  async end(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    await this.enqueue(() => this.checkDisk(this.turnEndedSinceWalk));
    watches.delete(this);
    // This session's verdict needs room, and the one that took it may not have been measured yet.
    if (!this.metFullDisk) return;
    await Promise.all([...watches].map((other) => other.enqueue(() => other.checkDisk(true))));
  }

  private sampleAfter(delayMs: number): void {
    this.timer = setTimeout(async () => {
      await this.enqueue(() => this.checkProcesses());
      await this.enqueue(() => this.checkDisk(false));
      if (this.timer) this.sampleAfter(SAMPLE_MS);
    }, delayMs).unref();
  }

  private enqueue(check: () => Promise<void>): Promise<void> {
    this.work = this.work
      .then(() => (this.signal.aborted ? undefined : check()))
      .catch((error: unknown) => this.stopSwitch.stop(error));
    return this.work;
  }

  private async checkProcesses(): Promise<void> {
    const { processes, memoryBytes } = this.limits;
    const leaders = [...this.sandboxes].flatMap((sandbox) => sandbox.leaders());
    const running = await processesBelow(leaders);
    if (running.length > processes) {
      const message = `The session ran ${running.length} processes at once, past its limit of ${processes} (--processes).`;
      await this.halt(overLimit(message));
    } else if (await holdMoreThan(running, memoryBytes)) {
      const message = `The session used more than its limit of ${formatSize(memoryBytes)} of memory (--memory).`;
      await this.halt(overLimit(message));
    }
  }

  private async checkDisk(mustWalk: boolean): Promise<void> {
    const { dir, limits, lastWalk } = this;
    const free = this.noteFreeRoom();
    const mayBeOver = lastWalk.bytes + lastWalk.free - free > limits.diskBytes;
    const isDue = Date.now() - lastWalk.at > MAX_WALK_AGE_MS;
    if (!mustWalk && !mayBeOver && !isDue && free >= LOW_BYTES) return;
    this.turnEndedSinceWalk = false;
    const use = await diskUse(dir, IMAGE_COPY);
    this.lastWalk = { at: Date.now(), free, bytes: use.bytes };
    const stop = this.diskStop(use, free);
    if (!stop) return;
    await this.halt(stop);
    await this.makeRoom(use);
  }

  private diskStop({ bytes, largest }: DiskUse, free: number): SessionStop | undefined {
    const { diskBytes } = this.limits;
    const what = `Its largest file was ${largest.path.slice(0, 200)}, of ${formatSize(largest.bytes)}. Large files were deleted.`;
    if (bytes > diskBytes) {
      return overLimit(
        `The session wrote more than its limit of ${formatSize(diskBytes)} (--disk). ${what}`,
      );
    }
    const filledIt = free < LOW_BYTES && bytes > Math.max(LOW_BYTES, this.freeAtStart / 4);
    if (!filledIt) return undefined;
    // One file that took most of the room is the agent's doing. A build that does not fit is the machine's lack.
    return largest.bytes > Math.max(bytes, this.freeAtStart) / 2
      ? overLimit(`The session filled the disk. ${what}`)
      : fullDiskStop(`The disk has no room for the session's ${formatSize(bytes)}. ${what}`);
  }

  private async halt(stop: SessionStop): Promise<void> {
    this.stopSwitch.stop(stop);
    this.controller.abort(stop);
    await Promise.all([...this.sandboxes].map((sandbox) => sandbox.close()));
  }

  /** Deletes the agent's large files, and then all of them if that was not enough. The evidence stays. */
  private async makeRoom(before: DiskUse): Promise<void> {
    const folders = readdirSync(this.dir, { withFileTypes: true })
      .filter((entry) => entry.isDirectory() && entry.name !== "objects")
      .map(({ name }) => join(this.dir, name));
    for (const minBytes of [MIB, 0]) {
      for (const folder of folders) await removeFilesAbove(minBytes, folder);
      if ((await diskUse(this.dir, IMAGE_COPY)).bytes < before.bytes / 2) return;
    }
  }
}
