import { agentCatalog } from "@dhelix-e2e/agents";
import { messageOf } from "@dhelix-e2e/base";
import type { Secrets, SessionEvent, SessionSpec } from "@dhelix-e2e/core";
import {
  CANCELLED,
  MAX_REFUSALS,
  RunFolder,
  refusalMessage,
  wasRefused,
} from "@dhelix-e2e/core/run";
import { type Closing, readEventFile, runSession } from "@dhelix-e2e/core/session";
import { observeSession } from "@dhelix-e2e/reports";
import { removeTree } from "@dhelix-e2e/sandbox/workspace";
import type { Logger } from "pino";
import { hasNoRoom } from "../machine/reserve.ts";
import { builtInPlugins } from "../plugins.ts";
import type { RunHead, SessionJob, SessionRecord } from "../queue/contract.ts";
import type { Outage } from "../queue/outages.ts";
import { RunRecords } from "../queue/records.ts";
import { AgentGone, admit, NotHere } from "./admission.ts";
import { Attempt } from "./attempt.ts";
import type { DaemonContext } from "./context.ts";
import { copyResultToDisk } from "./finish.ts";
import type { RunCache } from "./run-cache.ts";

/** Workers lost in a row, with nothing added to the journal, before a session is given up. */
const MAX_LOSSES = 3;

const lossesOf = ({ losses, held }: SessionRecord): number => losses + (held ? 1 : 0);

const isLiveAnswer = (event: SessionEvent): boolean =>
  event.type === "exchange" && event.origin === "live" && event.error === undefined && !event.side;

/** Takes one session's job as far as this worker can: to a result, or back to the queue. */
export class SessionRunner {
  /** Sessions that ran beside one that kills its worker share its losses, so suspects take their last turn one by one. */
  isSuspect = false;
  private attempt: Attempt | undefined;
  private awaited: Outage | undefined;
  private abandonedBecause: string | undefined;
  private readonly records: RunRecords;
  private readonly folder: RunFolder;
  private readonly log: Logger;

  constructor(
    private readonly context: DaemonContext,
    readonly job: SessionJob,
    private readonly runs: RunCache,
    private readonly isSuspectRunning: () => boolean,
  ) {
    this.records = new RunRecords(context.redis, job.runId);
    this.folder = new RunFolder(context.store, job.runId);
    this.log = context.log.child({ run: job.runId, session: job.sessionId });
  }

  get hasBegun(): boolean {
    return this.attempt !== undefined;
  }

  abandon(why: string): void {
    this.abandonedBecause ??= why;
    this.attempt?.abandon(why);
  }

  /** Says whether the job is done. Throws NotHere when the session must wait. */
  async run(): Promise<boolean> {
    const { records, job } = this;
    const head = await records.head();
    if (head?.batch !== job.batch) return true;
    const before = await records.session(job.sessionId);
    // One that a lost worker held has been partly paid for, and is seen to its end.
    if (!before.verdict && !before.held && (await this.runs.isDecided(records, head))) {
      await this.context.jobs.skipWaiting(records, head);
      return true;
    }
    if (!before.verdict) await this.seekResult(head, before);
    const { verdict, next } = await records.session(job.sessionId);
    // Done before the job completes, so that a crash in between repeats it.
    if (next !== undefined) await this.context.jobs.letIn(head.placement.queue, job, next);
    return verdict !== undefined;
  }

  private async seekResult(head: RunHead, record: SessionRecord): Promise<void> {
    const { context, records, folder } = this;
    const { sessionId } = this.job;
    const run = await this.runs.load(records, head);
    // The private Redis may have forgotten who ran it, when its log was cut back.
    const ranHere = !context.site.shared || record.worker === context.site.machine;
    if (ranHere && folder.hasResult(sessionId)) return this.adopt(record);
    if (head.stop !== undefined) return this.close({ ...CANCELLED, message: head.stop });
    // The run was cancelled while no daemon was up.
    if (folder.has("cancel")) return context.jobs.stop(records, CANCELLED.message, true);
    if (lossesOf(record) >= MAX_LOSSES) {
      const message = `The session lost its worker, or filled its disk, ${MAX_LOSSES} times in a row without getting further.`;
      return this.close({ verdict: "errored", cause: "harness", message });
    }
    const plan = run.manifest.sessions.find(({ id }) => id === sessionId);
    if (!plan) throw new Error(`The run has no session ${sessionId}.`);
    const outage = await records.outages.of(plan.model);
    if (outage && outage.retryAt > Date.now()) throw new NotHere(outage.reason, outage.retryAt);
    const admitted = await admit(context, run, plan, head).catch((error: unknown) => {
      if (!(error instanceof AgentGone)) throw error;
      return this.close({ verdict: "errored", cause: "harness", message: error.message });
    });
    if (!admitted) return;
    const { spec, secrets } = admitted;
    if (lossesOf(record) === MAX_LOSSES - 1) {
      if (this.isSuspectRunning()) {
        throw new NotHere("waits until another session that lost its worker has ended");
      }
      this.isSuspect = true;
    }
    await folder.setAside(sessionId);
    await this.withAttempt(record, (attempt) => this.play(attempt, spec, secrets));
    // Thrown only now, since waiting for a service is no loss of a worker.
    if (this.awaited) throw new NotHere(this.awaited.reason, this.awaited.retryAt);
  }

  /** The session ended here, but this worker died before Redis heard of it. */
  private adopt(record: SessionRecord): Promise<void> {
    const { runId, sessionId } = this.job;
    const { events } = readEventFile(this.context.store.eventsPath(runId, sessionId));
    return this.withAttempt(record, async (attempt) => {
      for (const event of events) attempt.publish(event);
      await attempt.isAccepted();
    });
  }

  private async close(closing: Closing): Promise<void> {
    await this.records.close(this.job.sessionId, closing, true);
    await copyResultToDisk(this.context, this.records, this.job.sessionId);
    this.log.warn({ verdict: closing.verdict }, closing.message);
  }

  private async withAttempt(
    record: SessionRecord,
    work: (attempt: Attempt) => Promise<void>,
  ): Promise<void> {
    const { context, records, job } = this;
    const number = record.attempt + 1;
    if (this.abandonedBecause) return;
    if (!(await records.change("claim", job.sessionId, number, context.site.machine))) return;
    const attempt = new Attempt(context, records, job.sessionId, number);
    this.attempt = attempt;
    if (this.abandonedBecause) attempt.abandon(this.abandonedBecause);
    try {
      await work(attempt);
      await attempt.release(false);
    } catch (error) {
      await attempt.release(true);
      throw error;
    } finally {
      attempt.close();
    }
  }

  private async play(attempt: Attempt, spec: SessionSpec, secrets: Secrets): Promise<void> {
    const { context, records, log } = this;
    const { runId, plan } = spec;
    const { machine } = context.site;
    const dir = context.store.sessionDir(runId, plan.id);
    const warn = (message: string): void => log.warn(message);
    const observe = observeSession({ runId, plan, dir, warn });
    let ranOutOfRoom = false;
    const onEvent = (event: SessionEvent): void => {
      ranOutOfRoom =
        event.type === "session_end" &&
        event.verdict !== "passed" &&
        (event.diskFull === true || hasNoRoom(dir));
      if (ranOutOfRoom) return;
      if (isLiveAnswer(event)) records.outages.noteAnswer(plan.model).catch(() => undefined);
      attempt.publish(event);
      observe(event);
    };
    log.info({ attempt: attempt.number }, "session started");
    const summary = await runSession({
      spec,
      secrets,
      dir,
      onEvent,
      warn,
      plugins: builtInPlugins,
      driver: agentCatalog.driverFor(spec.agent),
      signal: attempt.signal,
      ledger: attempt.ledger(),
      attempt: {
        worker: machine,
        resumed: attempt.number > 1,
        journal: await attempt.journal(),
        onOutage: async (failure) => {
          this.awaited = await records.outages.hold(plan.model, failure, spec.settings.patience);
          if (this.awaited) attempt.abandon("its service is down");
        },
      },
    }).catch(async (error: unknown) => {
      await removeTree(dir);
      throw new NotHere(`${machine} could not write its evidence: ${messageOf(error)}`);
    });
    if (ranOutOfRoom) {
      await removeTree(dir);
      throw new NotHere(`the disk of ${machine} is full`);
    }
    if (!(await attempt.isAccepted())) {
      const why = messageOf(attempt.signal.reason ?? "too late");
      log.warn({ attempt: attempt.number }, `session handed back: ${why}`);
      // A verdict that Redis refused must not be read from this disk.
      if (this.folder.hasResult(plan.id)) await this.folder.setAside(plan.id);
      return;
    }
    log.info({ attempt: attempt.number, verdict: summary.end?.verdict }, "session ended");
    if (!spec.upstream) return;
    const refusals = await records.countRefusal(plan.model, wasRefused(summary));
    if (refusals >= MAX_REFUSALS)
      await context.jobs.stop(records, refusalMessage(runId, plan.model));
  }
}
