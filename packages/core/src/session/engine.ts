import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { pace } from "@dhelix-e2e/base";
import { formatDuration } from "@dhelix-e2e/base/input";
import { createFolders, type Folders, initWorkspace, takeHostLock } from "@dhelix-e2e/sandbox";
import { FolderView, removeTree, Snapshots } from "@dhelix-e2e/sandbox/workspace";
import { Grader } from "../checks/grader.ts";
import { listEvents } from "../checks/protocol.ts";
import type { CheckSpec } from "../domain/check-result.ts";
import { withOwnFeatures } from "../domain/features.ts";
import { withInstructionFile } from "../domain/instruction-file.ts";
import { resourceLimits } from "../domain/limits.ts";
import {
  Abandonment,
  asStop,
  cancellation,
  SessionStop,
  StopSwitch,
  timeLimitStop,
} from "../domain/stop.ts";
import { knownFailureOf, testsConformance } from "../domain/suite.ts";
import { MAX_HEARTBEAT_FILES, type SessionSummary } from "../domain/summary.ts";
import { secretValues } from "../domain/upstream.ts";
import { againstKnownFailure, decideVerdict } from "../domain/verdict.ts";
import { findBrowser } from "../toolchains/browser.ts";
import { type Confinement, confine, requireSandbox } from "../toolchains/confinement.ts";
import { describeLacks, lacksOf, requirementResults, without } from "../toolchains/needs.ts";
import { withCaches } from "../toolchains/with-caches.ts";
import { linkAgent } from "./agent-link.ts";
import { answersAround } from "./answers.ts";
import { Evidence } from "./evidence/evidence.ts";
import { Recorder } from "./evidence/recorder.ts";
import { fileScrubber, maskerFor } from "./evidence/scrub.ts";
import { workDigest } from "./evidence/work-digest.ts";
import { addJudgement } from "./judge/judge.ts";
import { replayRules } from "./replies/replay.ts";
import { fullDiskStop, ResourceWatch } from "./resource-watch.ts";
import type { Session, SessionOptions } from "./session.ts";
import { logStart, unlistedFiles } from "./start.ts";
import { closeTurn, finishBackgroundWork, playTurn, type TurnContext } from "./turn.ts";
import { allowRecordedPrompts, turnsFrom } from "./turn-source.ts";

const HEARTBEAT_MS = 10_000;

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

/** Logs the first few files that the agent has made. The agent is at work, so no folder is unlocked. */
async function beat({ evidence, workspace }: Session): Promise<void> {
  const { summary } = evidence;
  const given = new Set(summary.startingFiles.map(({ path }) => path));
  const created: string[] = [];
  for (const { kind, path } of workspace?.walk({ needed: 0 }) ?? []) {
    if (kind === "file" && !given.has(path)) created.push(path);
    if (created.length === MAX_HEARTBEAT_FILES) break;
    await pace();
  }
  if (summary.start && !summary.end)
    evidence.emit({ type: "heartbeat", filesCreated: created.sort() });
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
  const workspace = new FolderView(folders.workspace, unlistedFiles(session));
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
    confinement,
    onResult(turn, result) {
      // The next attempt must not inherit what a full disk made of this one.
      watch.noteFreeRoom();
      const check = { turn: turn ?? null, result };
      if (!watch.metFullDisk)
        session.resumption?.keep({ kind: "checked", ...check, at: nextCheck++ });
      evidence.emit({ type: "check", ...check });
    },
  });
  /** Runs only the checks for which no earlier attempt got a result: a crash is no second chance for one that flakes. */
  const grade = async (checks: readonly CheckSpec[], turn: number | null): Promise<void> => {
    const kept = session.resumption?.past.checks.get(turn) ?? [];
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

  const sandbox = await confinement.create(folders, spec.agent.readable);
  if (session.turnSource) allowRecordedPrompts(session);
  const link = await linkAgent({ ...session, plugins }, sandbox);
  session.resumption = link.resumption;
  const tooSlow = timeLimitStop(
    `The session ran past its limit of ${formatDuration(limits.sessionTimeoutMs)}.`,
  );
  const disarm = stopSwitch.stopAfter(limits.sessionTimeoutMs, tooSlow, "session");
  try {
    const { turnSource } = session;
    let context: TurnContext | undefined;
    for await (const turn of turnSource ? turnsFrom(turnSource, session, grade) : suite.turns) {
      if (stopSwitch.reason) break;
      const index = evidence.summary.turns.length;
      context = { ...session, link, snapshots, signal, onStop, index, turn };
      await playTurn(context);
      const isLast = !turnSource && index === suite.turns.length - 1;
      await watch.afterTurn(isLast);
      if (isGradable()) await grade(turn.checks, index);
      await closeTurn(context, isLast);
    }
    if (context) await finishBackgroundWork(context);
    // A test may go on for long after its last turn, and no later turn would notice a crash.
    const mayHaveQuit = evidence.summary.turns.at(-1)?.reportedError !== undefined;
    const death = turnSource && !mayHaveQuit && link.conversation.death?.();
    if (death)
      stopSwitch.stop(new SessionStop("failed", `Between turns, ${death}`, { crash: true }));
    // After the last turn of a probe or a task, the agent must exit normally.
    if (testsConformance(suite) && !stopSwitch.reason) {
      const problem = await Promise.race([link.conversation.close?.(), stopSwitch.thrown]);
      const message = `After its last turn, ${problem}`;
      if (problem) stopSwitch.stop(new SessionStop("failed", message, { crash: true }));
    }
    // A probe that errors is not graded, so no failed check will list its events.
    if (suite.kind === "probe" && (session.turnStop ?? stopSwitch.reason)?.verdict === "errored") {
      evidence.notify("info", `The agent's events:\n${listEvents(evidence.summary.turns)}`);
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
  { spec, evidence }: Session,
  confinement: Confinement,
): Promise<Confinement> {
  const { suite, settings } = spec;
  const lacks = await lacksOf(suite, confinement);
  if (lacks.length === 0) return confinement;
  const message = describeLacks(new Map([[suite.id, lacks]]));
  if (!settings.allowUnverified) throw new SessionStop("unverified", message);
  evidence.notify("warning", message);
  for (const result of requirementResults(suite, lacks)) {
    evidence.emit({ type: "check", turn: null, result });
  }
  return without(lacks, confinement);
}

async function prepareAndPlay(session: Session): Promise<void> {
  const { spec, dir, evidence, signal } = session;
  const { suite, settings } = spec;
  if (suite.kind === "harbor") return (await import("./harbor-session.ts")).playHarborTask(session);
  await requireSandbox(suite, settings, spec);
  const hidden = [...settings.hidden, ...(await answersAround(spec))];
  const confinement = await confine(suite, { ...settings, hidden });
  logStart(session, confinement.kind);
  if (confinement.warning) evidence.notify("warning", confinement.warning);
  const cached = await withCaches(await admitToolchains(session, confinement), suite, {
    path: settings.environment.PATH,
    // A model, also a recorded one, may ask for a release that is newer than the cache.
    preferOffline: spec.plan.mode === "scripted",
    mustBeWarm: suite.kind === "stack",
    signal,
    notify: (level, message) => evidence.notify(level, message),
  });
  const sayWaiting = (): void =>
    evidence.notify("info", "Waiting for another session to free this host's ports.");
  const folders = createFolders(dir);
  if (settings.debug) session.onDebug?.(`The agent's HOME is kept in ${folders.home}`);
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
    await Promise.all([folders.tmp, ...(settings.debug ? [] : [folders.home])].map(removeTree));
  }
}

/** Runs one session to its verdict. It rejects only when the evidence itself cannot be written. */
export async function runSession(options: SessionOptions): Promise<SessionSummary> {
  const { dir, secrets, signal } = options;
  const token = `e2e-${randomBytes(18).toString("hex")}`;
  const masker = maskerFor(options.spec.suite, [token, ...secretValues(secrets)]);
  const scrub = fileScrubber(options, masker);
  const evidence = new Evidence(dir, masker, (event) => {
    if (event.type === "exchange") session.watch?.noteFreeRoom();
    scrub(event);
    options.onEvent?.(event);
  });
  const recorder = new Recorder();
  const stopSwitch = new StopSwitch(!options.spec.settings.debug);
  const renamed = withInstructionFile(options.spec.suite, options.driver.instructionFile);
  const suite = withOwnFeatures(renamed, options.driver);
  const spec = { ...options.spec, suite };
  const session: Session = { ...options, spec, token, evidence, recorder, stopSwitch };
  evidence.onOverflow = (message): void => stopSwitch.stop(new SessionStop("failed", message));
  const stopOn = (error: unknown): void => stopSwitch.stop(error);
  const cancel = (): void => {
    evidence.isSealed = signal.reason instanceof Abandonment;
    stopOn(cancellation(signal));
  };
  signal.addEventListener("abort", cancel);
  const heartbeat = setInterval(() => beat(session).catch(stopOn), HEARTBEAT_MS);
  try {
    if (signal.aborted) cancel();
    else await prepareAndPlay(session).catch(stopOn);
    const played = settleStop(session);
    if (played?.details.isOutage && !testsConformance(suite)) {
      await options.attempt?.onOutage?.(evidence.redactor.text(played.message));
    }
    try {
      const how = { isOpenEnded: session.turnSource !== undefined };
      if (!evidence.isSealed) recorder.keep(options.spec, session.driver, evidence, played, how);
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
    const decided = decideVerdict(evidence.summary, stop);
    const hadFairTry = decided.verdict === "passed" || decided.verdict === "failed";
    evidence.emit({
      type: "session_end",
      ...againstKnownFailure(decided, knownFailureOf(suite, options.spec.agent)),
      reward: hadFairTry ? session.score?.reward : undefined,
      leftOut: session.score?.leftOut,
      journalDiverged: session.resumption?.past.diverged || undefined,
      diskFull: stop?.details.diskFull,
      workDigest: digest,
    });
    return evidence.summary;
  } finally {
    clearInterval(heartbeat);
    signal.removeEventListener("abort", cancel);
    evidence.close();
  }
}
