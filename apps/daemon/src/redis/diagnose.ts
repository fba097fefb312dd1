import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "@dhelix-e2e/base";
import type { Diagnosis } from "@dhelix-e2e/core/toolchains";
import { DaemonFiles, type Site } from "../machine/site.ts";
import { Connection } from "./connection.ts";
import { copyData, removeData } from "./damaged-data.ts";
import { findRedisServer, PrivateRedis } from "./private-server.ts";

type State = Omit<Diagnosis, "name">;

/** Starts a Redis on a copy of the private one's files, and if that fails, on none. */
async function tryOnCopy(site: Site, program: string): Promise<State> {
  const trial = new DaemonFiles(mkdtempSync(join(tmpdir(), "dhelix-e2e-redis-")));
  const server = new PrivateRedis(trial);
  try {
    trial.create();
    mkdirSync(trial.redisData);
    copyData(site.files.redisData, trial.redisData);
    const failure = await server.start(trial.redisData);
    if (failure === undefined) return { ok: true, detail: program };
    removeData(trial.redisData);
    const broken = await server.start(trial.redisData);
    if (broken !== undefined) {
      const fix = "install it again, or name a running Redis with --redis URL";
      return { ok: false, detail: `${program} does not start: ${broken}`, fix };
    }
    return {
      ok: false,
      detail: `it cannot load its damaged log in ${site.files.redisData}`,
      fix: "`dhelix-e2e daemon start` repairs that, and keeps a copy",
    };
  } finally {
    await server.stop();
    trial.removeSpareSocketDir();
    rmSync(trial.dir, { recursive: true, force: true });
  }
}

async function stateOf(site: Site): Promise<State> {
  await Connection.check(site);
  if (site.shared) return { ok: true, detail: site.shared.label };
  const running = new PrivateRedis(site.files).process();
  if (running) return { ok: true, detail: `running as process ${running.pid}` };
  return tryOnCopy(site, findRedisServer());
}

/** Whether `enqueue` would have a Redis. It changes nothing in the state folder. */
export async function diagnoseRedis(site: Site): Promise<Diagnosis> {
  const state = await stateOf(site).catch((error: unknown) => {
    const [detail = "", fix] = messageOf(error).split("\n");
    return { ok: false, detail, fix };
  });
  return { name: "redis-server", ...state };
}
