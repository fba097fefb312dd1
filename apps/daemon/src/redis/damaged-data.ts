/** What is done to the private Redis's files when it cannot load them. Redis must not be running. */
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "../machine/folders.ts";

/** The log is a folder with a manifest since Redis 7, and one file before. */
const LOGS = ["appendonlydir/appendonly.aof.manifest", "appendonly.aof"];
const DATA = /^appendonly|\.rdb$/;

const dataIn = (folder: string): string[] => namesIn(folder).filter((name) => DATA.test(name));

export function copyData(folder: string, target: string): void {
  for (const name of dataIn(folder)) {
    cpSync(join(folder, name), join(target, name), { recursive: true });
  }
}

export function removeData(folder: string): void {
  for (const name of dataIn(folder)) rmSync(join(folder, name), { recursive: true });
}

/** Cuts the log back to its last whole write. Under this name, the server's program is Redis's own repair tool. */
export function cutLog(server: string, folder: string): void {
  for (const log of LOGS.map((name) => join(folder, name)).filter((path) => existsSync(path))) {
    spawnSync(server, ["--fix", log], { argv0: "redis-check-aof", input: "y\n", env: {} });
  }
}
