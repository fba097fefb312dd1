import { rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { writeAtomically } from "@dhelix-e2e/base";
import { PROGRESS_FILE, type Progress } from "../../domain/progress.ts";

/** A replay begins several turns within this time. */
const PAUSE_MS = 250;

const textOf = (progress: Progress): string => `${JSON.stringify(progress, null, 2)}\n`;

/** Replacing a file makes ext4 wait for the disk, so a running session's progress is written off the event loop. */
export class ProgressFile {
  private readonly path: string;
  private waiting: string | undefined;
  private writing: Promise<void> | undefined;
  private readonly stopper = new AbortController();

  constructor(dir: string) {
    this.path = join(dir, PROGRESS_FILE);
  }

  /** During a write and the pause after it, only the newest progress waits for the next. */
  update(progress: Progress): void {
    if (this.stopper.signal.aborted) return;
    this.waiting = textOf(progress);
    this.writing ??= this.drain();
  }

  /** Await it before `finish`, so that no update lands on top of the final state. */
  async stopUpdates(): Promise<void> {
    this.waiting = undefined;
    this.stopper.abort();
    await this.writing;
  }

  finish(progress: Progress): void {
    writeAtomically(this.path, textOf(progress));
  }

  private async drain(): Promise<void> {
    const draft = `${this.path}.tmp`;
    while (this.waiting !== undefined) {
      const text = this.waiting;
      this.waiting = undefined;
      try {
        await writeFile(draft, text);
        await rename(draft, this.path);
      } catch {
        // The file stays as it was. The event log and `finish` report a disk that cannot be written.
        await rm(draft, { force: true }).catch(() => undefined);
      }
      const pause = { signal: this.stopper.signal, ref: false };
      await delay(PAUSE_MS, undefined, pause).catch(() => undefined);
    }
    this.writing = undefined;
  }
}
