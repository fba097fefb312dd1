import { InputError, lockHolder, messageOf, shipped, until } from "@dhelix-e2e/base";
import { endProcess, type Launch, launchDetached } from "../machine/processes.ts";
import { releaseReserveIfFull } from "../machine/reserve.ts";
import type { DaemonFiles, Site } from "../machine/site.ts";
import { findRedisServer, PrivateRedis } from "../redis/private-server.ts";
import { findDaemon } from "./client.ts";
import type { DaemonStatus } from "./protocol.ts";

const START_MS = 30_000;
const STOP_MS = 15_000;
const MAX_LAUNCHES = 3;

function launch({ files, home, shared, environment }: Site, flags: readonly string[]): Launch {
  if (!shared) findRedisServer();
  const args = [shipped("bin", "dhelix-e2e.mjs"), "daemon", "start", "--foreground", ...flags];
  try {
    releaseReserveIfFull(home);
    files.create();
    return launchDetached(process.execPath, args, files.log, { cwd: files.dir, env: environment });
  } catch (error) {
    throw new InputError(
      `The daemon cannot start: ${messageOf(error)}`,
      "Set DHELIX_E2E_HOME to a writable folder.",
    );
  }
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
  await endProcess(daemon, STOP_MS);
  // What a killed daemon leaves behind, unless another has started since.
  if (lockHolder(files.dir) === undefined) {
    await new PrivateRedis(files).stop();
    files.removeSpareSocketDir();
  }
  return daemon !== undefined;
}
