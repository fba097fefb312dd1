/** Plays a Harbor task: its steps are the turns, and its verifier takes the place of checks. */
import { join } from "node:path";
import { InputError, nameFirst, pick } from "@dhelix-e2e/base";
import { formatDuration } from "@dhelix-e2e/base/input";
import { BuildFailure, UnusableImage, whyNoContainer } from "@dhelix-e2e/sandbox/container";
import { FolderView, removeTree, Snapshots } from "@dhelix-e2e/sandbox/workspace";
import type { CheckResult } from "../domain/check-result.ts";
import {
  type HarborStep,
  type HarborTask,
  type LeftOut,
  REWARD,
  type Rewards,
} from "../domain/harbor-task.ts";
import { resourceLimits } from "../domain/limits.ts";
import {
  asStop,
  cancellation,
  notApplicable,
  SessionStop,
  StopSwitch,
  timeLimitStop,
} from "../domain/stop.ts";
import { imageOf } from "../harbor/image.ts";
import { caveatOf, type Outcome, type Proof, passMark, proofOf } from "../harbor/proof.ts";
import { formatReward, mainReward, missedMinimum, taskReward } from "../harbor/rewards.ts";
import { Trial, type TrialSetting, type Verified } from "../harbor/trial.ts";
import { agentsSandbox, pathsOfAgent } from "./agent-in-container.ts";
import { type AgentLink, linkAgent } from "./agent-link.ts";
import { answersAround } from "./answers.ts";
import { ResourceWatch } from "./resource-watch.ts";
import type { Session } from "./session.ts";
import { logStart, unlistedFiles } from "./start.ts";
import { closeTurn, finishBackgroundWork, playTurn } from "./turn.ts";

const MAX_NAMED_PROGRAMS = 10;

const harnessError = (message: string): SessionStop =>
  new SessionStop("errored", message, { cause: "harness" });

function leaveOut(session: Session, leftOut: LeftOut, stop: SessionStop): SessionStop {
  session.score = { leftOut };
  return stop;
}

/** Flags outrank what the task asks for. */
function watchOver(session: Session, task: HarborTask, dir: string, stops: StopSwitch) {
  const { settings } = session.spec;
  const sizeOf = (megabytes?: number): string | undefined =>
    megabytes ? `${megabytes}M` : undefined;
  const memory = settings.memory ?? sizeOf(task.memoryMb);
  const disk = settings.disk ?? sizeOf(task.storageMb);
  return new ResourceWatch(dir, resourceLimits({ ...settings, memory, disk }), stops);
}

/** A trial of the proof. It is held to the task's limits, and what it breaks is not held against the agent. */
async function tryWithoutAgent(
  session: Session,
  setting: TrialSetting,
  name: string,
  work: (trial: Trial) => Promise<Outcome>,
): Promise<Outcome> {
  const dir = join(session.dir, "proof", name);
  const watch = watchOver(session, setting.task, session.dir, new StopSwitch());
  const signal = AbortSignal.any([session.signal, watch.signal]);
  try {
    const outcome = await Trial.during({ ...setting, readable: [] }, { dir, signal }, (trial) => {
      watch.follow(trial.container);
      return work(trial);
    });
    // The proof is kept on disk, and a verifier may have printed a variable that it was given.
    return session.evidence.redactor.value(outcome);
  } catch (error) {
    if (error instanceof UnusableImage) return { rewards: [], problem: error.message };
    if (!(error instanceof SessionStop) || error.verdict !== "failed") throw error;
    return { rewards: [], problem: `it broke a limit. ${error.message}` };
  } finally {
    await watch.end();
    await removeTree(join(dir, "workspace"));
  }
}

class Steps {
  /** Of the steps that count so far. */
  private readonly rewards: number[] = [];
  private readonly task: HarborTask;
  private readonly sharesChat: boolean;
  /** Only a script, or the recording of one, plays the solution. */
  private readonly playsSolution: boolean;
  /** The task's own rule has ended it, so the steps that are left do not count. */
  private isCutShort = false;
  private hasPassedAll = true;
  private firstSetback: SessionStop | undefined;

  constructor(
    private readonly session: Session,
    { task }: TrialSetting,
    private readonly proof: Proof,
    private readonly trial: Trial,
    private readonly watch: ResourceWatch,
  ) {
    const { plan, upstream, cassette } = session.spec;
    this.task = task;
    this.sharesChat = plan.stepChats === "shared";
    this.playsSolution =
      plan.mode === "scripted" || (!upstream && cassette?.origin.replies === "script");
  }

  /** A step that the agent's own stop kept it from counts as 0. */
  get reward(): number {
    const { rewards, task } = this;
    const counted = this.isCutShort ? rewards : task.steps.map((_, at) => rewards[at] ?? 0);
    return taskReward(task, counted);
  }

  async play(image: string): Promise<void> {
    const { session, trial } = this;
    const { spec, evidence, stopSwitch } = session;
    await this.prepare(0);
    const workspace = new FolderView(trial.container.host.workspace, unlistedFiles(session));
    session.workspace = workspace;
    const snapshots = new Snapshots(workspace, join(session.dir, "objects"));
    evidence.emit({ type: "workspace_ready", files: await snapshots.take(), image });

    const env = this.playsSolution ? trial.solutionEnv : {};
    const sandbox = agentsSandbox(trial.container, spec, env);
    const plugins = session.plugins.with(spec.suite.plugins);
    const link = await linkAgent({ ...session, plugins }, sandbox);
    session.resumption = link.resumption;
    const { sessionTimeoutMs } = spec.limits;
    const tooSlow = timeLimitStop(
      `The session ran past its limit of ${formatDuration(sessionTimeoutMs)}.`,
    );
    const disarm = stopSwitch.stopAfter(sessionTimeoutMs, tooSlow, "session");
    try {
      for (const index of this.task.steps.keys()) {
        if (index > 0) await this.goOn(index, link, snapshots);
        if (stopSwitch.reason) break;
        await this.playStep(index, link, snapshots);
        const stop = session.turnStop ?? stopSwitch.reason;
        if (stop && (stop === tooSlow || !this.liftSetback(index, stop))) break;
      }
      await link.close();
      if (!stopSwitch.reason) link.replies.endSession?.();
      if (!stopSwitch.reason) session.turnStop = this.firstSetback;
    } finally {
      disarm();
      await link.close();
    }
  }

  private async prepare(index: number): Promise<void> {
    const step = this.task.steps[index];
    if (!step) return;
    const problem = await this.trial.prepare(step);
    if (problem === undefined) {
      return this.playsSolution ? this.trial.showSolution(step) : undefined;
    }
    const message = `The step ${step.name} could not begin: ${problem}`;
    if (this.hasPassedAll) throw harnessError(message);
    this.isCutShort = this.task.strategy === "mean";
    throw new SessionStop("failed", message);
  }

  private async goOn(index: number, link: AgentLink, snapshots: Snapshots): Promise<void> {
    if (!this.sharesChat) await link.sandbox.close();
    await this.prepare(index);
    // What a step brings is no work of the agent's.
    if (this.task.steps[index]?.files) await snapshots.take();
    if (!this.sharesChat) link.conversation = await link.startConversation();
  }

  private async playStep(index: number, link: AgentLink, snapshots: Snapshots): Promise<void> {
    const { session, task, watch } = this;
    const { spec, stopSwitch } = session;
    const [step, turn] = [task.steps[index], spec.suite.turns[index]];
    if (!step || !turn) return;
    const turnTimeoutMs = spec.settings.limits.turnTimeoutMs ?? step.timeoutMs;
    const stopAgent = async (): Promise<void> => {
      await link.sandbox.close();
      link.exchanger.hangUp();
      await link.exchanger.settled();
    };
    const context = {
      ...session,
      spec: { ...spec, limits: { ...spec.limits, turnTimeoutMs } },
      signal: AbortSignal.any([session.signal, watch.signal]),
      link: { ...link, close: stopAgent },
      snapshots,
      index,
      turn,
      onStop(stop: SessionStop): void {
        session.turnStop = stop;
        watch.noteFreeRoom();
        if (!watch.metFullDisk) session.resumption?.keepFailure(stop);
      },
    };
    const replacedPrograms = this.trial.container.programs.followPath();
    await playTurn(context);
    await finishBackgroundWork(context);
    const isLast = index === task.steps.length - 1;
    await watch.afterTurn(isLast);
    // After a time-out or a crash, what exists is still graded.
    const stop = session.turnStop ?? stopSwitch.reason;
    if (watch.signal.aborted || (stop && stop.verdict !== "failed")) return;
    this.warnOf(replacedPrograms());
    const rewards = this.grade(step, await this.trial.verify(step));
    await closeTurn(context, isLast);
    const missed = isLast ? undefined : missedMinimum(step, rewards);
    if (!missed) return;
    this.isCutShort = true;
    throw new SessionStop("failed", `The task ended after the step ${step.name}: ${missed}.`);
  }

  /** An upgrade looks just like a forgery, so a reader must judge. */
  private warnOf(replaced: readonly string[]): void {
    if (replaced.length === 0) return;
    const list = nameFirst(replaced, MAX_NAMED_PROGRAMS);
    const message = `The agent changed programs that the verifier may run: ${list}.`;
    this.session.evidence.notify("warning", message);
  }

  /** An earlier attempt's result stands, since a crash is no second chance for a verifier that flakes. */
  private grade(step: HarborStep, verified: Verified): Rewards {
    const index = this.task.steps.indexOf(step);
    const { evidence, resumption } = this.session;
    const [kept] = resumption?.past.checks.get(index) ?? [];
    const result = kept ?? this.resultOf(step, verified);
    this.watch.noteFreeRoom();
    if (!kept && !this.watch.metFullDisk) {
      resumption?.keep({ kind: "checked", turn: index, at: 0, result });
    }
    evidence.emit({ type: "check", turn: index, result });
    const rewards = result.data?.rewards as Rewards;
    this.rewards.push(mainReward(step, rewards));
    this.hasPassedAll &&= result.verdict === "passed";
    return rewards;
  }

  private resultOf(step: HarborStep, verified: Verified): CheckResult {
    const index = this.task.steps.indexOf(step);
    const { output } = verified;
    if ("problem" in verified) {
      throw harnessError(`The verifier of turn ${index} ${verified.problem}.\n${output}`.trim());
    }
    const reward = mainReward(step, verified.rewards);
    const mark = passMark(this.proof, index);
    const counts = this.task.strategy === "mean" || index === this.task.steps.length - 1;
    return {
      type: REWARD,
      verdict: reward >= mark ? "passed" : "failed",
      message: `the reward is ${formatReward(reward)}, and ${formatReward(mark)} passes`,
      data: { reward, rewards: verified.rewards, output },
      ...(!counts && { advisory: true }),
    };
  }

  /** As in Harbor, an agent that timed out or crashed still gets the next step, in a new chat. */
  private liftSetback(index: number, stop: SessionStop): boolean {
    const { session, watch } = this;
    const isOver = index === this.task.steps.length - 1 || this.sharesChat;
    const isTheAgents = stop.verdict === "failed" && stop === session.turnStop;
    if (isOver || !isTheAgents || watch.signal.aborted || session.signal.aborted) return false;
    session.recorder.noteSetback(session.spec, session.evidence.summary, stop);
    this.firstSetback ??= stop;
    session.turnStop = undefined;
    session.stopSwitch.lift();
    return true;
  }
}

async function settingFor(session: Session, task: HarborTask): Promise<TrialSetting> {
  const { spec, evidence, secrets, signal } = session;
  const { settings, suite } = spec;
  const { environment, taskEnv = [] } = settings;
  const lack = await whyNoContainer(environment.PATH);
  if (lack !== undefined) throw new InputError(lack);
  const onBuild = (): void => evidence.notify("info", "Building the task's image.");
  const image = await imageOf(task, settings, { signal, onBuild }).catch((error: unknown) => {
    const isTheTasks = error instanceof BuildFailure && !signal.aborted;
    throw isTheTasks ? leaveOut(session, "unbuilt", harnessError(error.message)) : error;
  });
  return {
    task,
    image,
    environment,
    network: settings.network ?? suite.network ?? "isolated",
    variables: pick({ ...secrets }, taskEnv) as Record<string, string>,
    hidden: [...settings.hidden, ...(await answersAround(spec))],
    readable: pathsOfAgent(spec),
  };
}

/** Throws unless the grader is sound. */
async function requireProof(session: Session, setting: TrialSetting): Promise<Proof> {
  const { spec, evidence, signal, attempt } = session;
  const proof = await proofOf(setting, {
    runId: spec.runId,
    isResumed: attempt?.resumed ?? false,
    signal,
    onProve: () => evidence.notify("info", "Proving the task's grader."),
    tryOnce: (name, work) => tryWithoutAgent(session, setting, name, work),
  });
  if (proof.flaw) throw leaveOut(session, proof.flaw.kind, harnessError(proof.flaw.message));
  const caveat = caveatOf(setting.task, proof);
  if (caveat) evidence.notify("warning", caveat);
  return proof;
}

export async function playHarborTask(session: Session): Promise<void> {
  const { spec, dir, stopSwitch } = session;
  const { suite, plan, settings } = spec;
  const task = suite.harbor;
  if (plan.stepChats === "separate") session.driver = { ...session.driver, keepsHistory: false };
  logStart(session, "bubblewrap");
  if (!task) throw leaveOut(session, "unsupported", notApplicable(suite.unsupported ?? ""));
  const setting = await settingFor(session, task);
  const proof = await requireProof(session, setting);
  if (plan.mode === "replay" && !spec.cassette) {
    throw harnessError(`There is no cassette of ${suite.id}. Record one:\n  ${plan.rerecord}`);
  }

  const watch = watchOver(session, task, dir, stopSwitch);
  session.watch = watch;
  const signal = AbortSignal.any([session.signal, watch.signal]);
  try {
    await Trial.during(setting, { dir, signal }, async (trial) => {
      watch.follow(trial.container);
      for (const port of settings.allowPorts ?? []) await trial.container.allowPort(port);
      const steps = new Steps(session, setting, proof, trial, watch);
      await steps.play(setting.image.digest).finally(() => {
        session.score = { reward: steps.reward };
      });
    });
  } catch (error) {
    const stop = session.signal.aborted ? cancellation(session.signal) : asStop(error);
    // This outranks a time-out of the agent's: with no reward, there is no result.
    if (session.turnStop && stop.verdict !== "failed") session.turnStop = stop;
    throw stop;
  } finally {
    await watch.end();
  }
}
