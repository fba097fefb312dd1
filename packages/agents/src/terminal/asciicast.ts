import { type Size, TERM } from "./pty.ts";

/** A spinner redraws for as long as a turn lasts, and must not use up the session's room for evidence. */
const MAX_LENGTH = 24 * 1024 * 1024;

/** Writes a session's terminal as lines of asciicast v2, which `asciinema play` shows. */
export class Asciicast {
  private readonly startedAt = performance.now();
  private length = 0;

  constructor(
    { columns, rows }: Size,
    private readonly writeLine: (line: string) => void,
  ) {
    const timestamp = Math.floor(Date.now() / 1000);
    writeLine(
      JSON.stringify({ version: 2, width: columns, height: rows, timestamp, env: { TERM } }),
    );
  }

  /** The codes are the format's own: output, input and marker. */
  add(code: "o" | "i" | "m", data: string): void {
    if (this.length > MAX_LENGTH) return;
    const seconds = Math.round(performance.now() - this.startedAt) / 1000;
    const line = JSON.stringify([seconds, code, data]);
    this.writeLine(line);
    this.length += line.length;
    if (this.length > MAX_LENGTH) {
      this.writeLine(JSON.stringify([seconds, "m", "The recording reached its limit of 24 MiB."]));
    }
  }
}
