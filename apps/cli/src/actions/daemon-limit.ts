import { formatDuration } from "@dhelix-e2e/base/input";
import { ensureDaemon } from "@dhelix-e2e/daemon/control/lifecycle";
import type { QueueLimits } from "@dhelix-e2e/daemon/queue/jobs";
import { siteOf, type WhereOptions, withConnection } from "@dhelix-e2e/library/runs/open";

export function limit({
  queue,
  redis,
  ...changes
}: WhereOptions & QueueLimits & { queue: string }): Promise<void> {
  return withConnection(siteOf({ redis }), async (connection) => {
    await connection.check();
    if (!connection.site.shared) await ensureDaemon(connection.site);
    const { Jobs } = await import("@dhelix-e2e/daemon/queue/jobs");
    const { concurrency, rate } = await connection.use((client) =>
      new Jobs(client).limit(queue, changes),
    );
    const pace = rate === "off" ? rate : `${rate.max}/${formatDuration(rate.perMs)}`;
    process.stdout.write(`Queue ${queue}: concurrency ${concurrency}, rate ${pace}\n`);
  });
}
