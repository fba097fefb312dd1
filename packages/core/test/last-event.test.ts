import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { CANCELLED } from "../src/run/store/run-folder.ts";
import { closeLog, endEvent, endOfLog, readEventFile } from "../src/session/evidence/event-file.ts";

test("a log cut off at any byte has no result, and can be closed without losing a whole line", () => {
  const dir = mkdtempSync(join(tmpdir(), "e2e-log-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const path = join(dir, "events.jsonl");
  fc.assert(
    fc.property(
      fc.array(fc.nat(3000), { maxLength: 4 }),
      fc.nat(3000),
      fc.nat(),
      (lengths, endLength, cutAt) => {
        const notices = lengths.map((length, seq) => ({
          v: 1,
          seq,
          type: "notice",
          message: '한"type":"session_end"'.repeat(length),
        }));
        const end = endEvent(
          { verdict: "passed", cause: null, message: "é".repeat(endLength) },
          notices.length,
        );
        const whole = Buffer.from(
          [...notices, end].map((event) => `${JSON.stringify(event)}\n`).join(""),
        );
        writeFileSync(path, whole);
        expect(endOfLog(path)).toEqual(end);

        writeFileSync(path, whole.subarray(0, cutAt % whole.length));
        expect(endOfLog(path)).toBeUndefined();
        const kept = readEventFile(path).events;
        closeLog(path, CANCELLED);
        expect(readEventFile(path).events).toEqual([
          ...kept,
          expect.objectContaining({ ...CANCELLED, seq: kept.length }),
        ]);
      },
    ),
    { seed: 1, numRuns: 50 },
  );
});
