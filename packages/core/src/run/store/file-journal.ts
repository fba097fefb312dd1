import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Journal } from "../../session/replies/journal.ts";

/** The journal of a session that runs with no Redis. */
export class FileJournal implements Journal {
  readonly earlier: string[] = [];
  private readonly path: string;

  constructor(runDir: string, sessionId: string) {
    this.path = join(runDir, "journals", `${sessionId}.jsonl`);
    if (!existsSync(this.path)) return;
    const bytes = readFileSync(this.path);
    // A crash may have left half a line.
    const whole = bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
    truncateSync(this.path, whole.length);
    this.earlier = whole.toString("utf8").split("\n").filter(Boolean);
  }

  async append(line: string): Promise<void> {
    mkdirSync(dirname(this.path), { recursive: true });
    appendFileSync(this.path, `${line}\n`, { flush: true });
  }

  remove(): void {
    rmSync(this.path, { force: true });
  }
}
