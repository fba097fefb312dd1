import { copyFileSync, statSync, truncateSync } from "node:fs";
import pino, { type Logger } from "pino";

const MAX_LOG_BYTES = 16 * 1024 * 1024;
const MAX_UNWRITTEN_BYTES = 1024 * 1024;

/** JSON lines on stderr. A full disk costs log lines, not the daemon. */
export function createLog(): Logger {
  const destination = pino.destination({ fd: 2, sync: true, maxLength: MAX_UNWRITTEN_BYTES });
  destination.on("error", () => undefined);
  const wanted = process.env.DHELIX_E2E_LOG_LEVEL ?? "";
  const level = Object.hasOwn(pino.levels.values, wanted) ? wanted : "info";
  return pino(
    { level, base: { pid: process.pid }, timestamp: pino.stdTimeFunctions.isoTime },
    destination,
  );
}

/** The daemon has the file open for appending, so it is copied and emptied, not renamed. */
export function rotateLog(path: string): void {
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) < MAX_LOG_BYTES) return;
  copyFileSync(path, `${path}.1`);
  truncateSync(path);
}
