import { InputError, stateHome } from "@dhelix-e2e/base";
import {
  emptySummary,
  type FrozenRun,
  type RunState,
  type SessionPlan,
  type SessionSummary,
} from "@dhelix-e2e/core";
import { parseRedisUrl, REDIS_URL_VARIABLE } from "@dhelix-e2e/daemon/machine/redis-target";
import { Site } from "@dhelix-e2e/daemon/machine/site";
import { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import { Connection } from "@dhelix-e2e/daemon/redis/connection";

export interface WhereOptions {
  /** The URL of a shared Redis. Default: `DHELIX_E2E_REDIS_URL`, else this machine's private one. */
  redis?: string;
}

export function siteOf({
  redis = process.env[REDIS_URL_VARIABLE] || undefined,
}: WhereOptions): Site {
  return new Site(stateHome(), redis === undefined ? undefined : parseRedisUrl(redis));
}

export function withRuns<T>(
  where: WhereOptions,
  work: (runs: RunDirectory) => Promise<T>,
): Promise<T> {
  return Connection.during(siteOf(where), (connection) => work(new RunDirectory(connection)));
}

/** The run that a `RUN` argument names, as far as it has got. */
export function openRun(reference: string, where: WhereOptions): Promise<RunState> {
  return withRuns(where, async (runs) => (await runs.open(reference)).state());
}

/** A run together with its suites and cassettes, which only the machine that made or ran it has. */
export async function openWholeRun(
  reference: string,
  where: WhereOptions,
): Promise<FrozenRun & RunState> {
  const state = await openRun(reference, where);
  const { store } = siteOf(where);
  const { id } = state.manifest;
  if (store.has(id)) return { ...state, inputs: store.inputs(id) };
  throw new InputError(
    `The files of run ${id} are not on this machine.`,
    "Use the machine that ran it.",
  );
}

/** The session that `--session` names, by its id or by the number that the id begins with. Throws InputError. */
export function findSession(
  { manifest, summaries }: RunState,
  reference: string,
): { plan: SessionPlan; summary: SessionSummary } {
  const { sessions } = manifest;
  const numbers = sessions.map(({ id }) => Number.parseInt(id, 10));
  const at = sessions.findIndex(
    ({ id }, nth) => id === reference || numbers[nth] === Number(reference),
  );
  const plan = sessions[at];
  if (plan) return { plan, summary: summaries[at] ?? emptySummary() };
  throw new InputError(
    `Run ${manifest.id} has no session "${reference}".`,
    `Give a number from ${numbers[0]} to ${numbers.at(-1)}, or an id such as ${sessions[0]?.id}.`,
  );
}
