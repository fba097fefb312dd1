import { isObject } from "@dhelix-e2e/base";
import { nonEmptyText, validateValue } from "@dhelix-e2e/base/input";
import type { SessionEvent, SessionPlan } from "@dhelix-e2e/core";
import {
  type PlanOptions,
  type RunHooks,
  type RunRequest,
  requestFromOptions,
} from "@dhelix-e2e/core/run";
import {
  PLAIN_NAME,
  PLAIN_NAME_HINT,
  PRIORITIES,
  type Priority,
} from "@dhelix-e2e/daemon/queue/contract";
import { buildReport, type Report } from "@dhelix-e2e/reports";
import * as z from "zod";
import { executeRun } from "./runs/execute.ts";
import { followRun } from "./runs/follow.ts";
import { type WhereOptions, withRuns } from "./runs/open.ts";
import { planRequest } from "./runs/plan.ts";
import { enqueueRequest, type QueueOptions } from "./runs/queue.ts";
import type { Suite } from "./suite-types.ts";

/** The session that an event belongs to. */
export type SessionInfo = Pick<SessionPlan, "id" | "suite" | "agent" | "model" | "mode" | "repeat">;

/** A plan's keys, with paths relative to the current folder, and these. */
export interface RunOptions extends Omit<PlanOptions, "suites"> {
  /** Ids, paths, or suites as objects. */
  suites?: (string | Suite)[];
  /** A plan file, which fills in whatever is not given here. */
  plan?: string;
  /** Aborting cancels the sessions of `run`. For `enqueue` it ends only the waiting. */
  signal?: AbortSignal;
  /** Hears every event of every session. If it throws, the call is aborted and rejects with that error. */
  onEvent?(event: SessionEvent, session: SessionInfo): void;
  /** Hears what the command line would print as a warning. */
  onWarning?(message: string): void;
}

export interface EnqueueOptions extends RunOptions, QueueOptions, WhereOptions {
  /** Waits for the run's end. Default: true if there is an `onEvent`. */
  follow?: boolean;
}

const planPath = z.object({ plan: nonEmptyText.optional() });

const queueOptions = z.object({
  queue: z.string().regex(PLAIN_NAME, `is no name for a queue. ${PLAIN_NAME_HINT}`).optional(),
  priority: z.enum(Object.keys(PRIORITIES) as Priority[]).optional(),
  start: z.boolean().optional(),
  redis: nonEmptyText.optional(),
});

const ignore = (): void => undefined;

function requestOf(options: RunOptions): RunRequest {
  const { plan, signal: _signal, onEvent: _onEvent, onWarning: _onWarning, ...rest } = options;
  const planFile = validateValue({ plan }, "options", planPath).plan;
  const given: unknown[] = Array.isArray(rest.suites) ? rest.suites : [];
  const suiteObjects = given.filter(isObject);
  const suites = suiteObjects.length > 0 ? given.filter((one) => !isObject(one)) : rest.suites;
  return { ...requestFromOptions({ ...rest, suites }), planFile, suiteObjects };
}

/** Keeps a listener's error out of the session, where it would be recorded as a fault of the harness. */
async function listening<T>(
  options: RunOptions,
  work: (hooks: RunHooks) => Promise<T>,
): Promise<T> {
  const failure = new AbortController();
  const result = await work({
    signal: AbortSignal.any([failure.signal, ...(options.signal ? [options.signal] : [])]),
    warn: options.onWarning ?? ignore,
    onEvent({ id, suite, agent, model, mode, repeat }, event) {
      try {
        // A copy, since the session is graded on the original.
        options.onEvent?.(structuredClone(event), { id, suite, agent, model, mode, repeat });
      } catch (error) {
        failure.abort(error);
      }
    },
  });
  failure.signal.throwIfAborted();
  return result;
}

/**
 * Runs sessions in this process, and resolves to the content of `report.json` whatever their verdicts.
 * Bad input rejects with an `InputError` before anything is started.
 */
export async function run(options: RunOptions = {}): Promise<Report> {
  return listening(options, async (hooks) => {
    const planned = await planRequest(requestOf(options), hooks);
    return buildReport(await executeRun(planned, hooks));
  });
}

/** Queues a run for the daemon, and resolves to its id, which `loadReport` takes. */
export async function enqueue(options: EnqueueOptions = {}): Promise<string> {
  const { queue, priority, start, redis, follow = !!options.onEvent, ...runOptions } = options;
  const placement = validateValue({ queue, priority, start, redis }, "options", queueOptions);
  const request = requestOf(runOptions);
  options.signal?.throwIfAborted();
  return withRuns(placement, async (runs) => {
    const warn = options.onWarning ?? ignore;
    const { manifest } = await enqueueRequest(request, runs, placement, warn);
    if (!follow) return manifest.id;
    const reader = await runs.open(manifest.id);
    await listening(options, (hooks) => followRun(runs, reader, { ...hooks, onWait: ignore }));
    return manifest.id;
  });
}
