import { stateHome } from "@dhelix-e2e/base/locations";
import type { RunState } from "@dhelix-e2e/core/domain/manifest";
import { parseRedisUrl, REDIS_URL_VARIABLE } from "@dhelix-e2e/daemon/machine/redis-target";
import { Site } from "@dhelix-e2e/daemon/machine/site";
import { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import { Connection } from "@dhelix-e2e/daemon/redis/connection";
import type { WhereOptions } from "../flags/queue-options.ts";

export type { WhereOptions };

export function siteOf({ redis = process.env[REDIS_URL_VARIABLE] || undefined }: WhereOptions): Site {
  return new Site(stateHome(), redis === undefined ? undefined : parseRedisUrl(redis));
}

export async function withConnection<T>(site: Site, work: (connection: Connection) => Promise<T>): Promise<T> {
  const connection = new Connection(site);
  return work(connection).finally(() => connection.close());
}

export function withRuns<T>(where: WhereOptions, work: (runs: RunDirectory) => Promise<T>): Promise<T> {
  return withConnection(siteOf(where), (connection) => work(new RunDirectory(connection)));
}

/** The run that a `RUN` argument names, as far as it has got. */
export function openRun(reference: string, where: WhereOptions): Promise<RunState> {
  return withRuns(where, async (runs) => (await runs.open(reference)).state());
}
