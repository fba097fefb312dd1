import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { lockHolder, type ProcessIdentity, releaseLock, takeLock } from "@dhelix-e2e/base";
import { removeTree } from "@dhelix-e2e/sandbox/workspace";
import { isResult, type ResumeChanges } from "../../domain/resume.ts";
import {
  type Closing,
  closeLog,
  type EndEvent,
  EVENTS_FILE,
  endOfLog,
} from "../../session/evidence/event-file.ts";
import type { RunStore } from "./store.ts";

/** `cancel` asks whoever runs the sessions to stop; `finished` says that the reports are out. */
const FLAGS = ["finished", "cancel"] as const;
type Flag = (typeof FLAGS)[number];

export const CANCELLED: Closing = { verdict: "cancelled", cause: null, message: "Cancelled." };

/** What changes in a stored run's folder as it is run, stopped and resumed. */
export class RunFolder {
  readonly dir: string;
  /** Where a daemon leaves word of a failure that belongs to no session. */
  readonly problemFile: string;

  constructor(
    readonly store: RunStore,
    readonly id: string,
  ) {
    this.dir = store.runDir(id);
    this.problemFile = join(this.dir, "problem.txt");
  }

  has(flag: Flag): boolean {
    return existsSync(join(this.dir, flag));
  }

  raise(flag: Flag): void {
    writeFileSync(join(this.dir, flag), "");
  }

  /** The process that is running the sessions by itself, with no queue. */
  owner(): ProcessIdentity | undefined {
    return lockHolder(this.dir);
  }

  own(): boolean {
    return takeLock(this.dir);
  }

  release(): void {
    releaseLock(this.dir);
  }

  endOf(sessionId: string): EndEvent | undefined {
    return endOfLog(this.logOf(sessionId));
  }

  hasResult(sessionId: string, changes?: ResumeChanges): boolean {
    return isResult(this.endOf(sessionId)?.verdict, changes);
  }

  close(sessionId: string, closing: Closing): void {
    closeLog(this.logOf(sessionId), closing);
  }

  /** For a run that nothing is left to stop. */
  closeAsCancelled(): void {
    for (const { id } of this.store.manifest(this.id).sessions) this.close(id, CANCELLED);
    this.raise("finished");
  }

  /** With its links unresolved, which is quicker over thousands of sessions. */
  private logOf(sessionId: string): string {
    return join(this.dir, "sessions", sessionId, EVENTS_FILE);
  }

  private earlierAttemptDir(sessionId: string): string {
    return join(this.store.sessionDir(this.id, ".earlier"), sessionId);
  }

  /** Clears the way for a new attempt, and keeps the evidence of the one before. */
  async setAside(sessionId: string): Promise<void> {
    const dir = this.store.sessionDir(this.id, sessionId);
    const aside = this.earlierAttemptDir(sessionId);
    if (!existsSync(dir)) return;
    // A session that ends in good order removes its HOME.
    const home = join(dir, "home");
    if (existsSync(home)) {
      const { killLeftovers } = await import("@dhelix-e2e/sandbox");
      await killLeftovers(home);
    }
    if (!existsSync(join(dir, "workspace"))) return removeTree(dir);
    await removeTree(aside);
    mkdirSync(dirname(aside), { recursive: true });
    renameSync(dir, aside);
  }

  wasBegunBefore(sessionId: string): boolean {
    return existsSync(this.earlierAttemptDir(sessionId));
  }

  /** Makes a stopped run unfinished again. */
  async reopen(sessionIds: readonly string[]): Promise<void> {
    for (const flag of FLAGS) rmSync(join(this.dir, flag), { force: true });
    rmSync(this.problemFile, { force: true });
    for (const id of sessionIds) await this.setAside(id);
  }
}
