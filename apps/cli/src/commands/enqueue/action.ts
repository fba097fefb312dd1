import { DEFAULT_QUEUE } from "@dhelix-e2e/daemon/queue/contract";
import type { PlacementOptions } from "../../flags/queue-options.ts";
import type { SelectionOptions } from "../../flags/selection.ts";
import { warn } from "../../output/print.ts";
import { withRuns } from "../../process/open-run.ts";

type EnqueueOptions = SelectionOptions & PlacementOptions & { follow?: boolean; start: boolean };

export function enqueue({ redis, queue, priority, follow, start, ...selection }: EnqueueOptions): Promise<void> {
  return withRuns({ redis }, async (runs) => {
    const { connection } = runs;
    // Before the planner and BullMQ are loaded, so that a frozen Redis is reported quickly.
    if (!selection.dryRun) await connection.check();
    const { planFromOptions } = await import("../../process/plan.ts");
    const runsElsewhere = connection.site.shared !== undefined && (queue !== DEFAULT_QUEUE || !start);
    const planned = await planFromOptions({ ...selection, runsElsewhere });
    if (selection.dryRun) return (await import("../../output/dry-run.ts")).printDryRun(planned);

    const { QueueClient } = await import("@dhelix-e2e/daemon/queue/client");
    await new QueueClient(connection, warn, start).enqueue(planned, queue, priority);
    process.stdout.write(`${planned.manifest.id}\n`);
    if (follow) await (await import("../tail/action.ts")).follow(runs, planned.manifest.id);
  });
}
