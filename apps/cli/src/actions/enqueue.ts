import { type WhereOptions, withRuns } from "@dhelix-e2e/library/runs/open";
import { enqueueRequest, type QueueOptions } from "@dhelix-e2e/library/runs/queue";
import { toProjectRequest } from "../flags/project.ts";
import type { SelectionFlags } from "../flags/selection.ts";
import { printDryRun } from "../output/dry-run.ts";
import { warn } from "../output/print.ts";
import { sayProgressFiles } from "../output/progress-files.ts";
import { onBuild } from "./loop.ts";

type EnqueueFlags = SelectionFlags & WhereOptions & QueueOptions & { follow?: boolean };

export function enqueue(flags: EnqueueFlags): Promise<void> {
  const request = toProjectRequest(flags);
  return withRuns(flags, async (runs) => {
    const planned = await enqueueRequest(request, runs, flags, warn, { onBuild });
    if (request.dryRun) return printDryRun(request, planned);
    process.stdout.write(`${planned.manifest.id}\n`);
    if (flags.follow) return (await import("./tail.ts")).follow(runs, planned.manifest.id);
    sayProgressFiles(runs, await runs.reader(planned.manifest.id));
  });
}
