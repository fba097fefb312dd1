import { statfsSync } from "node:fs";
import { pace } from "@dhelix-e2e/base";
import { removeEntry } from "./remove.ts";
import { CHANGE_FOLDER, statsOf, walk } from "./walk.ts";

export interface DiskUse {
  bytes: number;
  largest: { path: string; bytes: number };
}

export function freeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

/** A sparse file counts in full, since a check's copy of it would. */
function sizeOf(at: Buffer): number {
  const stats = statsOf(at);
  return stats ? Math.max(stats.size, stats.blocks * 512) : 0;
}

/** It changes no mode, so it may run beside an agent, and misses what that has locked away. */
export async function diskUse(folder: string, skippedName?: string): Promise<DiskUse> {
  const use: DiskUse = { bytes: 0, largest: { path: "", bytes: 0 } };
  const skips = (name: string): boolean => name === skippedName;
  for (const { kind, path, at } of walk(Buffer.from(folder), { needed: 0, skips })) {
    const bytes = kind === "folder-end" ? 0 : sizeOf(at);
    use.bytes += bytes;
    if (bytes > use.largest.bytes) use.largest = { path, bytes };
    await pace();
  }
  return use;
}

export async function removeFilesAbove(minBytes: number, folder: string): Promise<void> {
  for (const { kind, at } of walk(Buffer.from(folder), { needed: CHANGE_FOLDER })) {
    if (kind === "file" && sizeOf(at) > minBytes) await removeEntry(at);
    await pace();
  }
}
