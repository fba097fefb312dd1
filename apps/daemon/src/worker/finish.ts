import { messageOf, writeAtomically } from "@dhelix-e2e/base";
import { worstOf } from "@dhelix-e2e/core";
import { CANCELLED, RunFolder } from "@dhelix-e2e/core/run";
import { type Closing, parseEvent } from "@dhelix-e2e/core/session";
import { publishRun, traceRun } from "@dhelix-e2e/reports";
import { builtInPlugins } from "../plugins.ts";
import type { RunHead, RunJob } from "../queue/contract.ts";
import { placementOf } from "../queue/placement.ts";
import { RunRecords } from "../queue/records.ts";
import type { DaemonContext } from "./context.ts";
import { dropSkipped } from "./decision.ts";

const JOB_LOST: Closing = {
  verdict: "errored",
  cause: "harness",
  message: "The session's job left the queue with no result.",
};

/** Makes this machine's log of a session end as it does in Redis. */
export async function copyResultToDisk(
  { store, site }: DaemonContext,
  records: RunRecords,
  sessionId: string,
): Promise<void> {
  const folder = new RunFolder(store, records.runId);
  const own = folder.endOf(sessionId);
  if (own && !site.shared) return;
  const [last = ""] = await records.eventLines(sessionId, -1);
  const end = parseEvent(last, `Session ${sessionId} in Redis`);
  if (end.type !== "session_end" || end.ts === own?.ts) return;
  const { verdict, cause, message } = end;
  if (!site.shared) return folder.close(sessionId, { verdict, cause, message });
  const lines = await records.eventLines(sessionId);
  await folder.setAside(sessionId);
  writeAtomically(store.eventsPath(records.runId, sessionId), `${lines.join("\n")}\n`);
}

async function writeOut({ store, log }: DaemonContext, folder: RunFolder): Promise<void> {
  // Reading every log holds up the daemon, so it is done only for a run that wants reports.
  if (store.manifest(folder.id).settings.out === undefined) return;
  try {
    await publishRun(store.state(folder.id), store.inputs(folder.id), builtInPlugins);
  } catch (error) {
    const problem = `--out was not written: ${messageOf(error)}`;
    log.error({ run: folder.id }, problem);
    writeAtomically(folder.problemFile, problem);
  }
}

/** Queues the sessions that an audit's results call for, such as those that shrink a case. False if there are none. */
async function followUpAudit(
  { jobs, store }: DaemonContext,
  records: RunRecords,
  { placement, batch, finishQueue }: RunHead,
): Promise<boolean> {
  const { searchOn } = await import("@dhelix-e2e/audit/search");
  const run = await records.frozen();
  const { manifest } = run;
  const added = await searchOn(run, ({ id }) => store.summary(manifest.id, id));
  if (added.length === 0) return false;
  manifest.revision = (manifest.revision ?? 0) + 1;
  store.create(run);
  await records.create(run, placement);
  await records.replaceManifest(manifest);
  const ids = added.map(({ id }) => id);
  await jobs.add(manifest, ids, { placement, batch: batch + 1, finishQueue });
  return true;
}

/** The parent job of a run's flow. It runs when no session's job is left. */
export async function finishRun(context: DaemonContext, { runId, batch }: RunJob): Promise<void> {
  const { redis, store, site, keys, log } = context;
  const records = new RunRecords(redis, runId);
  const head = await records.head();
  if (head?.batch !== batch) return;
  const manifest = await dropSkipped(context, records, await records.manifest());
  const ids = manifest.sessions.map(({ id }) => id);
  const isOrigin = site.isOriginOf(head.placement) && placementOf(store, runId) !== undefined;
  const folder = new RunFolder(store, runId);
  const recordOf = await records.sessions();
  for (const id of ids) {
    // The private Redis knows nothing of the sessions that had ended before it last forgot the run.
    const endedEarlier = isOrigin && !site.shared && folder.hasResult(id);
    if (!recordOf(id).verdict && !endedEarlier) {
      await records.close(id, head.stop ? { ...CANCELLED, message: head.stop } : JOB_LOST, true);
    }
    if (isOrigin) await copyResultToDisk(context, records, id);
  }
  const mayGoOn = manifest.search && isOrigin && !head.stop && !folder.has("cancel");
  if (mayGoOn && (await followUpAudit(context, records, head))) return;
  keys.delete(runId);
  const verdicts = ids.map(
    (id) => recordOf(id).verdict ?? folder.endOf(id)?.verdict ?? "cancelled",
  );
  void traceRun(manifest, worstOf(verdicts), (message) => log.warn(message));
  if (isOrigin) {
    await writeOut(context, folder);
    await records.mark("published");
    folder.raise("finished");
  }
  await records.mark("finished");
  // The disk now has all that the private Redis had, but for the journals of sessions that may be resumed.
  const isFinal = (id: string): boolean => folder.hasResult(id, { errored: true });
  if (isOrigin && !site.shared && ids.every(isFinal)) await records.remove();
  log.info({ run: runId }, "run finished");
}
