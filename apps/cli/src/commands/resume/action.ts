import { InputError } from "@dhelix-e2e/base/errors";
import { RunFolder } from "@dhelix-e2e/core/run/store/run-folder";
import { findSecrets } from "@dhelix-e2e/daemon/machine/keys";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import { hasEnded } from "@dhelix-e2e/daemon/read/reader";
import { say, warn } from "../../output/print.ts";
import { type WhereOptions, withRuns } from "../../process/open-run.ts";
import { onQueueOf } from "../cancel/action.ts";

interface ResumeOptions extends WhereOptions {
  follow?: boolean;
  json?: boolean;
  baseUrl?: string;
}

/** A run that `run` began goes on as it began: in this process. */
async function resumeHere({ store }: RunDirectory, runId: string, { json, baseUrl }: ResumeOptions): Promise<void> {
  const [manifest, inputs, folder] = [store.manifest(runId), store.inputs(runId), new RunFolder(store, runId)];
  const left = manifest.sessions.map(({ id }) => id).filter((id) => !folder.hasResult(id));
  const { secrets, missing } = findSecrets(inputs.secretNames ?? [], process.env, baseUrl);
  if (left.length > 0 && missing.length > 0) {
    throw new InputError(`Run ${runId} needs ${missing.join(" and ")}.`, "Set it in the environment or in .env.");
  }
  if (!folder.own()) {
    throw new InputError(
      `Run ${runId} is still being run, by process ${folder.owner()?.pid}.`,
      `Watch it with \`dhelix-e2e tail ${runId}\`.`,
    );
  }
  await (await import("../run/action.ts")).runStored({ manifest, inputs, secrets }, store, json);
}

export function resume(reference: string, options: ResumeOptions): Promise<void> {
  return withRuns(options, async (runs) => {
    const reader = await runs.open(reference);
    const { id } = reader.manifest;
    if (!reader.placement) return resumeHere(runs, id, options);

    const { sessions } = await reader.standing();
    if (sessions.every((session) => hasEnded(session) && session.status !== "cancelled")) {
      say(`Every session of run ${id} has a result.`);
    } else {
      const left = await onQueueOf(runs, reader, async (connection) => {
        await connection.check();
        const { QueueClient } = await import("@dhelix-e2e/daemon/queue/client");
        return new QueueClient(connection, warn).resume(id, options.baseUrl);
      });
      say(`Run ${id} goes on with ${left} of its ${sessions.length} sessions.`);
    }
    if (options.follow) await (await import("../tail/action.ts")).follow(runs, id);
  });
}
