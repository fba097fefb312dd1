/** A file that holds some room on the state folder's disk, for Redis and for the commands that clean up. */
import { randomBytes } from "node:crypto";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freeBytes } from "@dhelix-e2e/sandbox/workspace";

const RESERVE_BYTES = 4 * 1024 * 1024;

/** With less than this, neither Redis nor a session can write. */
export const hasNoRoom = (folder: string): boolean => freeBytes(folder) < 1024 * 1024;

const reserveIn = (home: string): string => join(home, "reserve");

export function releaseReserveIfFull(home: string): void {
  if (existsSync(reserveIn(home)) && hasNoRoom(home)) rmSync(reserveIn(home), { force: true });
}

/** Gives the room up when the disk is full, and takes it again once there is plenty. */
export function renewReserve(home: string): void {
  releaseReserveIfFull(home);
  if (!existsSync(reserveIn(home)) && freeBytes(home) > 8 * RESERVE_BYTES) {
    // A file system that compresses would keep no room for zeros.
    writeFileSync(reserveIn(home), randomBytes(RESERVE_BYTES));
  }
}
