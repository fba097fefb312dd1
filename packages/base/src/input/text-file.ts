import {
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readFileSync,
  readSync,
  statSync,
} from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { codeOf, InputError, messageOf } from "../errors.ts";

const MAX_INPUT_BYTES = 2 * 1024 * 1024;

/** UTF-8, or the UTF-16 that a BOM announces. Every line ending becomes a line feed. */
export function decodeText(bytes: Uint8Array, { fatal = false }: { fatal?: boolean } = {}): string {
  const text = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal }).decode(bytes);
  return text.replace(/\r\n?/g, "\n");
}

/** Reads a file that the user named. Throws InputError. */
export function readTextFile(path: string, maxBytes: number = MAX_INPUT_BYTES): string {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new InputError(`${path} is not a file.`, "Give the path of a file.");
    if (stats.size > maxBytes) {
      throw new InputError(
        `${path} is over the limit of ${maxBytes / 1024 / 1024} MiB.`,
        "Split it up.",
      );
    }
    return decodeText(readFileSync(path), { fatal: true });
  } catch (error) {
    if (error instanceof InputError) throw error;
    if (error instanceof TypeError) {
      throw new InputError(`${path} is neither UTF-8 nor UTF-16 with a BOM.`, "Save it as UTF-8.");
    }
    if (codeOf(error) === "ENOENT") {
      throw new InputError(`${path} does not exist.`, "Check the path.");
    }
    throw new InputError(
      `${path} cannot be read: ${messageOf(error)}`,
      "Check the path and its permissions.",
    );
  }
}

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

/** No shell has expanded the `~/` of a path that comes from a file. */
export const expandHome = (path: string): string =>
  path.startsWith("~/") ? join(homedir(), path.slice(2)) : path;
