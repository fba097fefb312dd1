import { rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { writeAtomically } from "@dhelix-e2e/base/atomic-write";
import { PROGRESS_FILE, type Progress } from "../../domain/progress.ts";

const textOf = (progress: Progress): string => `${JSON.stringify(progress, null, 2)}\n`;

/** Replacing a file makes ext4 wait for the disk, so a running session's progress is written off the event loop. */
export class ProgressFile {
  private readonly path: string;
  private waiting: string | undefined;
  private writing: Promise<void> | undefined;
  private isStopped = false;

  constructor(dir: string) {
    this.path = join(dir, PROGRESS_FILE);
  }

  /** While one write is under way, only the newest progress waits for the next. */
  update(progress: Progress): void {
    if (this.isStopped) return;
    this.waiting = textOf(progress);
    this.writing ??= this.drain();
  }

  /** Await it before `finish`, so that no update lands on top of the final state. */
  async stopUpdates(): Promise<void> {
    this.isStopped = true;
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
    }
    this.writing = undefined;
  }
}
