import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { join } from "node:path";
import { formatDuration } from "@dhelix-e2e/base/input";
import { createFolders, type Folders, initWorkspace, takeHostLock } from "@dhelix-e2e/sandbox";
import { FolderView, removeTree, Snapshots } from "@dhelix-e2e/sandbox/workspace";
import { Grader } from "../checks/grader.ts";
import { listEvents } from "../checks/protocol/listing.ts";
import type { AgentDriver, Conversation } from "../domain/agent.ts";
import type { CheckSpec } from "../domain/check-result.ts";
import { controlsSchema } from "../domain/controls.ts";
import type { SessionEvent } from "../domain/events.ts";
import { withInstructionFile } from "../domain/instruction-file.ts";
import type { SessionSpec } from "../domain/manifest.ts";
import { resourceLimits } from "../domain/resources.ts";
import type { Ledger } from "../domain/spend.ts";
import { Abandonment, asStop, SessionStop, StopSwitch, timeLimitStop } from "../domain/stop.ts";
import { type Suite, testsConformance } from "../domain/suite.ts";
import type { SessionSummary } from "../domain/summary.ts";
import { type Secrets, secretValues } from "../domain/upstream.ts";
import { decideVerdict } from "../domain/verdict.ts";
import type { Plugins } from "../plugins/plugins.ts";
import { findBrowser } from "../toolchains/browser.ts";
import { type Confinement, confine, requireSandbox } from "../toolchains/confinement.ts";
import { describeLacks, lacksOf, requirementResults, without } from "../toolchains/needs.ts";
import { withCaches } from "../toolchains/with-caches.ts";
import { linkAgent, withSuiteSettings } from "./agent-link.ts";
import { answersAround } from "./answers.ts";
import { Evidence } from "./evidence/evidence.ts";
import { someCreatedFiles } from "./evidence/file-changes.ts";
import { Recorder } from "./evidence/recorder.ts";
import { fileScrubber, maskerFor } from "./evidence/scrub.ts";
import { workDigest } from "./evidence/work-digest.ts";
import { addJudgement } from "./judge/judge.ts";
import { describeSupply } from "./replies/assemble.ts";
import type { Journal } from "./replies/journal.ts";
import { replayRules } from "./replies/replay.ts";
import type { Resumption } from "./replies/resumption.ts";
import { fullDiskStop, ResourceWatch } from "./resource-watch.ts";
import { closeTurn, playTurn } from "./turn.ts";

const HEARTBEAT_MS = 10_000;

export interface SessionOptions {
  spec: SessionSpec;
  driver: AgentDriver;
  /** The built-in ones. The session loads those of its suite for itself. */
  plugins: Plugins;
  secrets: Secrets;
  /** A new folder for the evidence. */
  dir: string;
  /** Aborting cancels the session. The reason may be a SessionStop. */
  signal: AbortSignal;
  onEvent?(event: SessionEvent): void;
  /** Hears of trouble that cannot go in the event log, which may have ended. */
  warn(message: string): void;
  /** For a host that can resume the session, should this attempt be cut short. */
  attempt?: {
    journal: Journal;
    resumed: boolean;
    worker?: string;
    /** Hears that the service is down. To wait for it, the host aborts with an Abandonment before this resolves. */
    onOutage?(message: string): Promise<void>;
  };
  /** Shared by the sessions of a run, so that its budget holds across them. */
  ledger?: Ledger;
}

interface Session extends SessionOptions {
  token: string;
  evidence: Evidence;
  recorder: Recorder;
  stopSwitch: StopSwitch;
  workspace?: FolderView;
  resumption?: Resumption;
  watch?: ResourceWatch;
  /** What `judgeTurn` made of the turn that stopped the session. */
  turnStop?: SessionStop;
  /** Why the session's cassette could not be written. */
  recordingStop?: SessionStop;
}

/** The one place that decides, from what each observer saw, why a session stopped. */
function settleStop(session: Session): SessionStop | undefined {
  const { stopSwitch, watch, turnStop, recordingStop, evidence } = session;
  if (recordingStop) return recordingStop;
  const stop = turnStop ?? stopSwitch.reason;
  const { verdict } = decideVerdict(evidence.summary, stop);
  if (verdict === "passed" || verdict === "cancelled") return stop;
  // Whatever else went wrong may have followed from the use of a resource, or from the lack of one.
  if (watch?.signal.aborted) return asStop(watch.signal.reason);
  if (!watch?.metFullDisk) return stop;
  return fullDiskStop(
    "The disk was full while the session ran, so its result says nothing about the agent.",
  );
}

function startHeartbeat(session: Session): () => void {
  const { evidence, stopSwitch } = session;
  let timer: NodeJS.Timeout | undefined;
  const beat = async (): Promise<void> => {
    const filesCreated = session.workspace
      ? await someCreatedFiles(session.workspace, evidence)
      : [];
    if (timer && evidence.summary.start && !evidence.summary.end) {
      evidence.emit({ type: "heartbeat", filesCreated });
    }
  };
  timer = setInterval(() => beat().catch((error: unknown) => stopSwitch.stop(error)), HEARTBEAT_MS);
  return () => {
    clearInterval(timer);
    timer = undefined;
  };
}

/** After the last turn, the agent must exit normally. */
async function concludeConformance(
  suite: Suite,
  conversation: Conversation,
  stopSwitch: StopSwitch,
): Promise<void> {
  if (!testsConformance(suite)) return;
  const problem =
    !stopSwitch.reason && (await Promise.race([conversation.close?.(), stopSwitch.thrown]));
  if (problem)
    stopSwitch.stop(new SessionStop("failed", `After its last turn, ${problem}`, { crash: true }));
}

/** Plays the turns, and grades after each and at the end. */
async function playAndGrade(
  session: Session,
  confinement: Confinement,
  folders: Folders,
  watch: ResourceWatch,
): Promise<void> {
  const { spec, driver, dir, evidence, stopSwitch } = session;
  const signal = AbortSignal.any([session.signal, watch.signal]);
  const { suite, limits, settings } = spec;
  await initWorkspace(folders, suite.startingFiles, settings.environment.PATH);
  const workspace = new FolderView(folders.workspace, driver.bookkeeping);
  session.workspace = workspace;
  const objects = join(dir, "objects");
  const snapshots = new Snapshots(workspace, objects);
  evidence.emit({ type: "workspace_ready", files: await snapshots.take() });

  let nextCheck = 0;
  const plugins = session.plugins.with(suite.plugins);
  const grader = new Grader({
    plugins,
    suite,
    limits,
    workspace,
    objects,
    signal,
    instructionFile: driver.instructionFile,
    browser: () => findBrowser(settings, confinement),
    scratchRoot: dir,
    // Checks judge what was really said, with secrets in the place of their stand-ins.
    get summary(): SessionSummary {
      return evidence.redactor.reveal(evidence.summary);
    },
    exchanges: () => evidence.redactor.reveal(session.recorder.exchanges()),
    locate: confinement.locate,
    createSandbox: (copy, readable) => confinement.create(copy, readable),
    onResult(turn, result) {
      // The next attempt must not inherit what a full disk made of this one.
      watch.noteFreeRoom();
      if (!watch.metFullDisk) session.resumption?.keepCheck(turn ?? null, nextCheck++, result);
      evidence.emit({ type: "check", turn: turn ?? null, result });
    },
  });
  /** Runs only the checks for which no earlier attempt got a result. */
  const grade = async (checks: readonly CheckSpec[], turn: number | null): Promise<void> => {
    const kept = session.resumption?.keptChecks(turn) ?? [];
    for (const result of kept) evidence.emit({ type: "check", turn, result });
    nextCheck = kept.length;
    await grader.grade(checks.slice(kept.length), turn ?? undefined);
  };
  // After a timeout or a crash, what exists is still graded; after any other stop there is nothing fair to grade.
  const isGradable = (): boolean => {
    const stop = session.turnStop ?? stopSwitch.reason;
    return !watch.signal.aborted && (stop?.verdict ?? "failed") === "failed";
  };
  const keepFailure = (): void => {
    watch.noteFreeRoom();
    if (stopSwitch.reason) session.resumption?.keepFailure(settleStop(session));
  };
  const onStop = (stop: SessionStop): void => {
    session.turnStop = stop;
    keepFailure();
  };

  const sandbox = withSuiteSettings(await confinement.create(folders, spec.agent.readable), suite);
  const link = await linkAgent({ ...session, plugins, sandbox, journal: session.attempt?.journal });
  session.resumption = link.resumption;
  const tooSlow = timeLimitStop(
    `The session ran past its limit of ${formatDuration(limits.sessionTimeoutMs)}.`,
  );
  const disarm = stopSwitch.stopAfter(limits.sessionTimeoutMs, tooSlow, "session");
  try {
    for (const [index, turn] of suite.turns.entries()) {
      if (stopSwitch.reason) break;
      const context = { spec, link, driver, evidence, snapshots, stopSwitch, signal, onStop };
      await playTurn(context, index, turn);
      const isLast = index === suite.turns.length - 1;
      await watch.afterTurn(isLast);
      if (isGradable()) await grade(turn.checks, index);
      await closeTurn(context, index, isLast);
    }
    await concludeConformance(suite, link.conversation, stopSwitch);
    // A probe that errors is not graded, so no failed check will list its events.
    if (suite.kind === "probe" && (session.turnStop ?? stopSwitch.reason)?.verdict === "errored") {
      const message = `The agent's events:\n${listEvents(evidence.summary.turns)}`;
      evidence.emit({ type: "notice", level: "info", message });
    }
    await link.close();
    if (!stopSwitch.reason) link.replies.endSession?.();
    keepFailure();
    if (isGradable()) await grade(suite.checks, null);
  } finally {
    disarm();
    await link.close();
  }
}

/**
 * A worker may lack what the machine that planned the run has, so a session looks again before it spends anything.
 * Returns the confinement without the programs that do not work.
 */
async function admitToolchains(
  suite: Suite,
  confinement: Confinement,
  { allowUnverified }: { allowUnverified: boolean },
  evidence: Evidence,
): Promise<Confinement> {
  const lacks = await lacksOf(suite, confinement);
  if (lacks.length === 0) return confinement;
  const message = describeLacks(new Map([[suite.id, lacks]]));
  if (!allowUnverified) throw new SessionStop("unverified", message);
  evidence.emit({ type: "notice", level: "warning", message });
  for (const result of requirementResults(suite, lacks)) {
    evidence.emit({ type: "check", turn: null, result });
  }
  return without(lacks, confinement);
}

async function prepareAndPlay(session: Session): Promise<void> {
  const { spec, driver, dir, evidence, signal } = session;
  const { suite, settings } = spec;
  await requireSandbox(suite, settings, spec);
  const hidden = [...settings.hidden, ...(await answersAround(spec))];
  const confinement = await confine(suite, { ...settings, hidden });
  evidence.emit({
    type: "session_start",
    dir,
    host: hostname(),
    worker: session.attempt?.worker,
    resumed: session.attempt?.resumed || undefined,
    sandbox: confinement.kind,
    supply: describeSupply(spec),
    instructionFile: driver.instructionFile,
    agent: {
      output: driver.output,
      direct: spec.agent.direct !== undefined,
      bookkeeping: driver.bookkeeping,
      controls: controlsSchema.optional().parse(spec.agent.calibration?.controls),
    },
    totalTurns: suite.turns.length,
  });
  if (confinement.warning) {
    evidence.emit({ type: "notice", level: "warning", message: confinement.warning });
  }
  const proven = await admitToolchains(suite, confinement, settings, evidence);

  const notify = (level: "info" | "warning", message: string): void => {
    evidence.emit({ type: "notice", level, message });
  };
  // A model, also a recorded one, may ask for a release that is newer than the cache.
  const preferOffline = spec.plan.mode === "scripted";
  const cached = await withCaches(proven, suite, {
    path: settings.environment.PATH,
    preferOffline,
    mustBeWarm: suite.kind === "stack",
    signal,
    notify,
  });
  const sayWaiting = (): void =>
    notify("info", "Waiting for another session to free this host's ports.");
  const folders = createFolders(dir);
  const watch = new ResourceWatch(dir, resourceLimits(settings), session.stopSwitch);
  session.watch = watch;
  let releaseHost: (() => void) | undefined;
  try {
    if (confinement.needsHostLock) releaseHost = await takeHostLock(signal, sayWaiting);
    await playAndGrade(session, watch.over(cached), folders, watch);
  } catch (error) {
    session.stopSwitch.stop(error);
  } finally {
    releaseHost?.();
    await watch.end();
    await Promise.all([folders.home, folders.tmp].map(removeTree));
  }
}

/** Runs one session to its verdict. It rejects only when the evidence itself cannot be written. */
export async function runSession(options: SessionOptions): Promise<SessionSummary> {
  const { dir, secrets, signal, warn } = options;
  const token = `e2e-${randomBytes(18).toString("hex")}`;
  const masker = maskerFor(options.spec.suite, [token, ...secretValues(secrets)]);
  const scrub = fileScrubber({ spec: options.spec, masker, dir, warn });
  const evidence = new Evidence(dir, masker, (event) => {
    if (event.type === "exchange") session.watch?.noteFreeRoom();
    scrub(event);
    options.onEvent?.(event);
  });
  const recorder = new Recorder();
  const stopSwitch = new StopSwitch();
  const spec = {
    ...options.spec,
    suite: withInstructionFile(options.spec.suite, options.driver.instructionFile),
  };
  const session: Session = { ...options, spec, token, evidence, recorder, stopSwitch };
  evidence.onOverflow = (message): void => stopSwitch.stop(new SessionStop("failed", message));
  const cancel = (): void => {
    evidence.isSealed = signal.reason instanceof Abandonment;
    stopSwitch.stop(
      signal.reason instanceof SessionStop
        ? signal.reason
        : new SessionStop("cancelled", "Cancelled."),
    );
  };
  signal.addEventListener("abort", cancel);
  const stopHeartbeat = startHeartbeat(session);
  try {
    if (signal.aborted) cancel();
    else await prepareAndPlay(session).catch((error: unknown) => stopSwitch.stop(error));
    const played = settleStop(session);
    if (played?.details.isOutage && !testsConformance(spec.suite)) {
      await options.attempt?.onOutage?.(evidence.redactor.text(played.message));
    }
    try {
      if (!evidence.isSealed) recorder.keep(options.spec, options.driver, evidence, played);
    } catch (error) {
      session.recordingStop = asStop(error);
    }
    // The verdict is settled, so cancelling now ends only the judge.
    const stop = settleStop(session);
    if ((stop?.verdict ?? "failed") === "failed") await addJudgement(session);
    await evidence.progress.stopUpdates();
    const digest = session.workspace
      ? workDigest(evidence.summary, session.workspace, recorder.places, replayRules(options.spec))
      : "";
    const verdict = decideVerdict(evidence.summary, stop);
    const journalDiverged = session.resumption?.diverged;
    evidence.emit({
      type: "session_end",
      ...verdict,
      journalDiverged: journalDiverged || undefined,
      diskFull: stop?.details.diskFull,
      workDigest: digest,
    });
    return evidence.summary;
  } finally {
    stopHeartbeat();
    signal.removeEventListener("abort", cancel);
    evidence.close();
  }
}
