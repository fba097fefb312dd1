/** What is done to runs that a daemon works on. BullMQ and the planner are loaded only when they are needed. */

import { InputError } from "@dhelix-e2e/base";
import {
  type PlannedRun,
  type RunRequest,
  refsOf,
  type Warn,
  withFiles,
} from "@dhelix-e2e/core/run";
import { Site } from "@dhelix-e2e/daemon/machine/site";
import type { QueueClient } from "@dhelix-e2e/daemon/queue/client";
import { DEFAULT_QUEUE, type Priority } from "@dhelix-e2e/daemon/queue/contract";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import type { RunReader } from "@dhelix-e2e/daemon/read/reader";
import { Connection } from "@dhelix-e2e/daemon/redis/connection";
import type { BuildHooks } from "./build.ts";

export interface QueueOptions {
  /** The run goes to the workers that serve this name. Default: `default`. */
  queue?: string;
  /** Default: `normal`. */
  priority?: Priority;
  /** False never starts a daemon on this machine. */
  start?: boolean;
  /** Queues the first sessions of a deep audit. */
  audit?: boolean;
  /** With `audit`: those of a quick one. */
  quick?: boolean;
}

const loadClient = async (): Promise<typeof QueueClient> =>
  (await import("@dhelix-e2e/daemon/queue/client")).QueueClient;

/** Plans a run and, unless it is a dry run, queues it. Throws InputError. */
export async function enqueueRequest(
  request: RunRequest,
  { connection, site }: RunDirectory,
  { queue = DEFAULT_QUEUE, priority = "normal", start = true, audit, quick }: QueueOptions,
  warn: Warn,
  { onPlanned, ...hooks }: BuildHooks & { onPlanned?(run: PlannedRun): void } = {},
): Promise<PlannedRun> {
  if (quick && !audit) throw new InputError("--quick is a depth of audits.", "Add --audit.");
  if (audit && refsOf(withFiles(request)).length > 0) {
    throw new InputError(
      "An audit is of one version.",
      "Leave out --against and --versions, or use --drill.",
    );
  }
  // First of all, so that a frozen Redis is reported quickly.
  if (!request.dryRun) await connection.check();
  const { planRequest } = await import("./plan.ts");
  const runsElsewhere = site.shared !== undefined && (queue !== DEFAULT_QUEUE || !start);
  const placed = { ...request, runsElsewhere };
  const depth = { quick, deep: !quick };
  const planned = audit
    ? (await (await import("./plan-audit.ts")).planAudit(placed, depth, { warn })).run
    : await planRequest(placed, { ...hooks, warn });
  if (request.dryRun) return planned;
  onPlanned?.(planned);
  const Client = await loadClient();
  await new Client(connection, warn, start).enqueue(planned, queue, priority);
  return planned;
}

/** Does `work` on the Redis that a queued run belongs to, which may be the private one although --redis was given. */
export async function onQueueOf<T>(
  runs: RunDirectory,
  { manifest, placement, isShared }: RunReader,
  warn: Warn,
  work: (client: QueueClient) => Promise<T>,
): Promise<T> {
  if (!isShared && placement?.redis !== undefined) {
    throw new InputError(
      `Run ${manifest.id} is queued on ${placement.redis}.`,
      "Name that Redis with --redis.",
    );
  }
  const Client = await loadClient();
  const site = isShared ? runs.site : new Site(runs.site.home, undefined);
  return Connection.during(site, (connection) => work(new Client(connection, warn)));
}
