import {
  appendFileSync,
  closeSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import type { SecretMasker } from "@dhelix-e2e/fixtures";
import { EVENT_FORMAT_VERSION, type EventBody, type SessionEvent } from "../../domain/events.ts";
import { progressOf } from "../../domain/progress.ts";
import { applyEvent, emptySummary, type SessionSummary } from "../../domain/summary.ts";
import { EVENTS_FILE } from "./event-file.ts";
import { ProgressFile } from "./progress-file.ts";

const PROGRESS_EVENTS = new Set<EventBody["type"]>(["session_start", "turn_start", "heartbeat"]);
const FLUSHING_EVENTS = new Set<EventBody["type"]>([...PROGRESS_EVENTS, "turn_end", "session_end"]);

const MAX_EVIDENCE_BYTES = 128 * 1024 * 1024;
const FLUSH_LENGTH = 64 * 1024;

/** What an agent can make without bound. Past the limit these are dropped, and the verdict is still written. */
const BULK_EVENTS = new Set<EventBody["type"]>([
  "exchange",
  "auxiliary_request",
  "tool_call",
  "tool_result",
  "tool_update",
  "drift",
]);

/** A full disk takes the start of a line. Left there, it would spoil the next one too. */
function appendWhole(file: number, line: string): void {
  const bytes = Buffer.from(line);
  let written = 0;
  try {
    while (written < bytes.length) written += writeSync(file, bytes, written);
  } catch (error) {
    ftruncateSync(file, fstatSync(file).size - written);
    throw error;
  }
}

/** The one way into a session's evidence folder. Secrets are removed before anything is written. */
export class Evidence {
  readonly summary: SessionSummary = emptySummary();
  readonly progress: ProgressFile;
  private log: number | undefined;
  private readonly unwritten = new Map<string, string>();
  private seq = 0;
  /** Once set, nothing more is written or passed on. */
  isSealed = false;
  private bytes = 0;
  /** Hears, once, that the evidence has outgrown its limit. */
  onOverflow: ((message: string) => void) | undefined;

  constructor(
    readonly dir: string,
    readonly redactor: SecretMasker,
    private readonly onEvent?: (event: SessionEvent) => void,
  ) {
    mkdirSync(dir, { recursive: true });
    this.progress = new ProgressFile(dir);
  }

  emit(body: EventBody): void {
    const event = {
      v: EVENT_FORMAT_VERSION,
      seq: this.seq++,
      ts: new Date().toISOString(),
      ...this.redactor.value(body),
    };
    if (this.isSealed) {
      applyEvent(this.summary, event);
      return;
    }
    const line = `${JSON.stringify(event)}\n`;
    if (!this.fits(line) && BULK_EVENTS.has(event.type)) return;
    this.log ??= openSync(join(this.dir, EVENTS_FILE), "a");
    appendWhole(this.log, line);
    if (event.type === "session_end") fsyncSync(this.log);
    applyEvent(this.summary, event);
    if (FLUSHING_EVENTS.has(event.type)) this.flush();
    if (PROGRESS_EVENTS.has(event.type)) this.progress.update(progressOf(this.summary, event.ts));
    if (event.type === "session_end") this.progress.finish(progressOf(this.summary, event.ts));
    this.onEvent?.(event);
  }

  notify(level: "info" | "warning", message: string): void {
    this.emit({ type: "notice", level, message });
  }

  /** Adds a line to a side file, such as the agent's raw output. */
  appendLine(name: string, line: string): void {
    const clean = `${this.redactor.text(line)}\n`;
    if (this.isSealed || !this.fits(clean)) return;
    const waiting = (this.unwritten.get(name) ?? "") + clean;
    this.unwritten.set(name, waiting);
    if (waiting.length >= FLUSH_LENGTH) this.flush();
  }

  close(): void {
    this.isSealed = true;
    if (this.log !== undefined) closeSync(this.log);
    this.log = undefined;
  }

  private fits(text: string): boolean {
    if (this.bytes > MAX_EVIDENCE_BYTES) return false;
    this.bytes += Buffer.byteLength(text);
    if (this.bytes > MAX_EVIDENCE_BYTES) {
      this.onOverflow?.("The session's evidence grew past its limit of 128 MiB.");
    }
    return this.bytes <= MAX_EVIDENCE_BYTES;
  }

  private flush(): void {
    for (const [name, text] of this.unwritten) appendFileSync(join(this.dir, name), text);
    this.unwritten.clear();
  }
}
