import { InputError, lockHolder, messageOf } from "@dhelix-e2e/base";
import { DURATION_HINT, formatDuration, parseDuration } from "@dhelix-e2e/base/input";
import { findDaemon } from "@dhelix-e2e/daemon/control/client";
import { DaemonFiles, type Site } from "@dhelix-e2e/daemon/machine/site";
import { DEFAULT_QUEUE } from "@dhelix-e2e/daemon/queue/contract";
import type { QueueLimits } from "@dhelix-e2e/daemon/queue/jobs";
import { Connection } from "@dhelix-e2e/daemon/redis/connection";
import { siteOf, type WhereOptions } from "@dhelix-e2e/library/runs/open";
import { print, printJson, say, warn } from "../output/print.ts";
import { interruptSignal } from "../process/interrupt.ts";

const DEFAULT_LOCK_MS = 10_000;
const MIN_RETAIN_MS = 1000;

interface StartOptions extends WhereOptions {
  foreground?: boolean;
  queue?: string[];
  concurrency?: number;
  retain?: number;
  lockTimeout?: number;
}

const lifecycle = () => import("@dhelix-e2e/daemon/control/lifecycle");

export function retentionFromEnvironment(): number | undefined {
  const text = process.env.DHELIX_E2E_RETAIN;
  const ms = text ? parseDuration(text) : undefined;
  if (text && ms === undefined) {
    throw new InputError(`DHELIX_E2E_RETAIN is "${text}".`, DURATION_HINT);
  }
  return ms;
}

function flagsOf({ queue, concurrency, retain, lockTimeout }: StartOptions): string[] {
  const flags = {
    "--queue": queue?.join(","),
    "--concurrency": concurrency,
    "--retain": retain && `${retain}ms`,
    "--lock-timeout": lockTimeout && `${lockTimeout}ms`,
  };
  return Object.entries(flags).flatMap(([flag, value]) =>
    value === undefined ? [] : [flag, `${value}`],
  );
}

async function ownCopy({ files }: Site): Promise<string | undefined> {
  try {
    return (await import("@dhelix-e2e/daemon/control/own-copy")).copyOwnCode(files);
  } catch (error) {
    warn(
      `The daemon could not copy its code (${messageOf(error)}). Stop it before you rebuild or upgrade dhelix-e2e.`,
    );
    return undefined;
  }
}

export async function start(options: StartOptions): Promise<void> {
  const site = siteOf(options);
  const retainMs = options.retain ?? retentionFromEnvironment();
  if (retainMs !== undefined && retainMs < MIN_RETAIN_MS) {
    throw new InputError(
      "That retention would delete each run as it ends.",
      "Give an age such as 30d.",
    );
  }
  const copy = options.foreground ? await ownCopy(site) : undefined;
  // The copy reads the same command line, and comes here again.
  if (copy) return void (await import(copy));
  await Connection.check(site);
  if (options.foreground) {
    const signal = interruptSignal();
    const { queue = [DEFAULT_QUEUE], concurrency, lockTimeout: lockMs = DEFAULT_LOCK_MS } = options;
    const { runDaemon } = await import("@dhelix-e2e/daemon/worker/daemon");
    await runDaemon(site, { queues: [...new Set(queue)], concurrency, lockMs, retainMs }, signal);
    process.exit(0);
  }
  const flags = flagsOf(options);
  const running = lockHolder(site.files.dir);
  if (running && flags.length > 0) {
    throw new InputError(
      `The daemon already runs, as process ${running.pid}, and would ignore these options.`,
      "Run `dhelix-e2e daemon stop` first; its sessions resume afterwards.",
    );
  }
  const { pid } = await (await lifecycle()).ensureDaemon(site, flags);
  const state = running ? "already runs" : "has started";
  say(`The daemon ${state}, as process ${pid}. Its log is ${site.files.log}.`);
}

/** With no Redis named, a command means whatever daemons this state folder has, the private one first. */
function daemonsOf(site: Site): DaemonFiles[] {
  const all = site.shared ? [] : DaemonFiles.all(site.home);
  return [site.files, ...all.filter(({ dir }) => dir !== site.files.dir)];
}

export async function stop(where: WhereOptions): Promise<void> {
  const { stopDaemon } = await lifecycle();
  const stopped = await Promise.all(daemonsOf(siteOf(where)).map(stopDaemon));
  if (!stopped.includes(true)) return say("No daemon was running.");
  say("The daemon has stopped. Its sessions go on when a worker next runs.");
}

export async function status({ json, ...where }: WhereOptions & { json?: boolean }): Promise<void> {
  const site = siteOf(where);
  const files = daemonsOf(site).find(({ dir }) => lockHolder(dir)) ?? site.files;
  const daemon = await findDaemon(files);
  const { variables: _variables, ...shown } = daemon?.status ?? {};
  const pid = daemon?.pid ?? null;
  if (json) return printJson({ running: daemon !== undefined, pid, ...shown, log: files.log });
  if (!daemon) return print("The daemon is not running.");
  print(`The daemon runs as process ${pid}, and is ${daemon.status?.state ?? "not answering"}.`);
  if (daemon.status) {
    const { queues, sessions, redis, redisConnected } = daemon.status;
    print(`Queues: ${queues.join(", ")}\nSessions running: ${sessions.length}`);
    print(`Redis: ${redis}${redisConnected ? "" : " (away)"}`);
  }
  print(`Log: ${files.log}`);
}

export async function limit(
  options: WhereOptions & QueueLimits & { queue: string },
): Promise<void> {
  const site = siteOf(options);
  await Connection.check(site);
  if (!site.shared) await (await lifecycle()).ensureDaemon(site);
  const { Jobs } = await import("@dhelix-e2e/daemon/queue/jobs");
  const { concurrency, rate } = await Connection.once(site, (redis) =>
    new Jobs(redis).limit(options.queue, options),
  );
  const pace = rate === "off" ? rate : `${rate.max}/${formatDuration(rate.perMs)}`;
  print(`Queue ${options.queue}: concurrency ${concurrency}, rate ${pace}`);
}
