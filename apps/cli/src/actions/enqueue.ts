import { DEFAULT_QUEUE } from "@dhelix-e2e/daemon/queue/contract";
import { warn } from "../output.ts";
import type { PlacementOptions } from "../queue-options.ts";
import type { SelectionOptions } from "../selection.ts";
import { withRuns } from "./open-run.ts";

type EnqueueOptions = SelectionOptions & PlacementOptions & { follow?: boolean; start: boolean };

export function enqueue({ redis, queue, priority, follow, start, ...selection }: EnqueueOptions): Promise<void> {
  return withRuns({ redis }, async (runs) => {
    const { connection } = runs;
    // Before the planner and BullMQ are loaded, so that a frozen Redis is reported quickly.
    if (!selection.dryRun) await connection.check();
    const { planFromOptions } = await import("./plan.ts");
    const runsElsewhere = connection.site.shared !== undefined && (queue !== DEFAULT_QUEUE || !start);
    const planned = await planFromOptions({ ...selection, runsElsewhere });
    if (selection.dryRun) return (await import("./dry-run.ts")).printDryRun(planned);

    const { QueueClient } = await import("@dhelix-e2e/daemon/queue/client");
    await new QueueClient(connection, warn, start).enqueue(planned, queue, priority);
    process.stdout.write(`${planned.manifest.id}\n`);
    if (follow) await (await import("./tail.ts")).follow(runs, planned.manifest.id);
  });
}
