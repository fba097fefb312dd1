import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, fstatSync, openSync, readFileSync, rmSync } from "node:fs";
import { InputError, isAlive, lockHolder, messageOf, shipped } from "@dhelix-e2e/base";
import { REDIS_URL_VARIABLE } from "../machine/redis-target.ts";
import { releaseReserveIfFull } from "../machine/reserve.ts";
import type { DaemonFiles, Site } from "../machine/site.ts";
import { until } from "../machine/waiting.ts";
import { findRedisServer, PrivateRedis } from "../redis/private-server.ts";
import { findDaemon } from "./client.ts";
import type { DaemonStatus } from "./protocol.ts";

const START_MS = 30_000;
const STOP_MS = 15_000;
const MAX_LAUNCHES = 3;

interface Launch {
  child: ChildProcess;
  /** What it has written to its log. */
  output(): string;
}

function launch({ files, home, shared }: Site, flags: readonly string[]): Launch {
  if (!shared) findRedisServer();
  let log: number;
  try {
    releaseReserveIfFull(home);
    files.create();
    log = openSync(files.log, "a", 0o600);
  } catch (error) {
    throw new InputError(
      `The daemon cannot start: ${messageOf(error)}`,
      "Set DHELIX_E2E_HOME to a writable folder.",
    );
  }
  const from = fstatSync(log).size;
  // The URL goes in the environment, because anyone can read a command line.
  const env = { ...process.env, DHELIX_E2E_HOME: home, [REDIS_URL_VARIABLE]: shared?.url ?? "" };
  const args = [shipped("bin", "dhelix-e2e.mjs"), "daemon", "start", "--foreground", ...flags];
  const child = spawn(process.execPath, args, {
    cwd: files.dir,
    env,
    detached: true,
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  child.unref();
  return { child, output: () => readFileSync(files.log).subarray(from).toString("utf8").trim() };
}

/** Starts the daemon unless it runs. Of several that are started at once, one takes the lock and the others exit. */
export async function ensureDaemon(
  site: Site,
  flags: readonly string[] = [],
): Promise<DaemonStatus> {
  let status: DaemonStatus | undefined;
  let launched: Launch | undefined;
  let launches = 0;
  await until(START_MS, async () => {
    const found = await findDaemon(site.files);
    if (found?.status?.state === "ready") status = found.status;
    const isLaunching = launched?.child.exitCode === null && launched.child.signalCode === null;
    if (found || isLaunching) return status !== undefined;
    if (launches++ === MAX_LAUNCHES) return true;
    launched = launch(site, flags);
    return false;
  });
  if (status) return status;
  const said = /^error: (.*\n?.*)(?![\s\S]*^error: )/m.exec(launched?.output() ?? "")?.[1];
  throw new InputError(
    `The daemon did not start. ${said ?? ""}`.trim(),
    `Its log is ${site.files.log}.`,
  );
}

/** Says whether a daemon was running. One that will not stop is killed; its sessions resume from their journals. */
export async function stopDaemon(files: DaemonFiles): Promise<boolean> {
  const daemon = lockHolder(files.dir);
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    if (!daemon || !isAlive(daemon)) break;
    process.kill(daemon.pid, signal);
    await until(STOP_MS, () => !isAlive(daemon));
  }
  // What a killed daemon leaves behind, unless another has started since.
  if (lockHolder(files.dir) === undefined) {
    await new PrivateRedis(files).stop();
    if (files.spareSocketDir) rmSync(files.spareSocketDir, { recursive: true, force: true });
  }
  return daemon !== undefined;
}
