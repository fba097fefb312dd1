import { appendFileSync, closeSync, fsyncSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import type { Redactor } from "@dhelix-e2e/fixtures/redact";
import { writeAtomically } from "../atomic-write.ts";
import { EVENTS_FILE } from "./event-file.ts";
import { EVENT_FORMAT_VERSION, type EventBody, type SessionEvent } from "./events.ts";
import { PROGRESS_FILE, progressOf } from "./progress.ts";
import { applyEvent, emptySummary, type SessionSummary } from "./summary.ts";

const PROGRESS_EVENTS = new Set<EventBody["type"]>([
  "session_start",
  "turn_start",
  "turn_end",
  "heartbeat",
  "session_end",
]);

/** The one way into a session's evidence folder. Secrets are removed before anything is written. */
export class Evidence {
  readonly summary: SessionSummary = emptySummary();
  private readonly files = new Map<string, number>();
  private seq = 0;

  constructor(
    readonly dir: string,
    readonly redactor: Redactor,
    private readonly onEvent?: (event: SessionEvent) => void,
  ) {
    mkdirSync(dir, { recursive: true });
  }

  emit(body: EventBody): void {
    const event = {
      v: EVENT_FORMAT_VERSION,
      seq: this.seq++,
      ts: new Date().toISOString(),
      ...this.redactor.value(body),
    };
    const log = this.open(EVENTS_FILE);
    appendFileSync(log, `${JSON.stringify(event)}\n`);
    if (event.type === "session_end") fsyncSync(log);
    applyEvent(this.summary, event);
    if (PROGRESS_EVENTS.has(event.type)) {
      writeAtomically(
        join(this.dir, PROGRESS_FILE),
        `${JSON.stringify(progressOf(this.summary, event.ts), null, 2)}\n`,
      );
    }
    this.onEvent?.(event);
  }

  /** Adds a line to a side file, such as the agent's raw output. */
  appendLine(name: string, line: string): void {
    appendFileSync(this.open(name), `${this.redactor.text(line)}\n`);
  }

  close(): void {
    for (const file of this.files.values()) closeSync(file);
    this.files.clear();
  }

  private open(name: string): number {
    const file = this.files.get(name) ?? openSync(join(this.dir, name), "a");
    this.files.set(name, file);
    return file;
  }
}
