import { closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";

/** At most `length` bytes of a file, from the byte at `from`. A file that does not exist has none. */
export function readPart(path: string, from: number, length = Number.POSITIVE_INFINITY): Buffer {
  if (!existsSync(path)) return Buffer.alloc(0);
  const file = openSync(path, "r");
  try {
    const bytes = Buffer.alloc(Math.max(0, Math.min(length, fstatSync(file).size - from)));
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, from));
  } finally {
    closeSync(file);
  }
}
