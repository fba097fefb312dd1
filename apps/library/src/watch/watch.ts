/** `--watch`: builds and runs, and does both again whenever the agent's sources or the selected suites change. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { isAgentFile } from "@dhelix-e2e/agents";
import { InputError, shipped, stateHome } from "@dhelix-e2e/base";
import type { FrozenRun } from "@dhelix-e2e/core";
import { type RunRequest, RunStore, recordingFolder, withFiles } from "@dhelix-e2e/core/run";
import { isWithin, realPathOf } from "@dhelix-e2e/sandbox/workspace";
import { type BuildHooks, built, sourceFolderOf } from "../runs/build.ts";
import type { PlanHooks } from "../runs/plan.ts";
import type { RememberHooks } from "../runs/remember.ts";
import { Edits } from "./edits.ts";
import { Lender } from "./lender.ts";
import { Sources } from "./sources.ts";

/** For the changes that the system does not tell of. */
const POLL_MS = 2000;
/** An editor may save in several steps, and several files at once. */
const SETTLE_MS = 60;
/** A long run has its calibration checked meanwhile, once its first verdicts are out. */
const CHECK_AFTER_MS = 15_000;

/** What one run under the watch must heed. A change aborts its signal. */
export interface Round extends RememberHooks, Pick<PlanHooks, "lend"> {
  signal: AbortSignal;
  /** Call it when the run has been planned, before its first session. */
  onPlanned(run: FrozenRun): void;
}

export interface WatchHooks extends Pick<BuildHooks, "onBuild"> {
  /** Aborting ends the watch. */
  signal: AbortSignal;
  /** Runs once, and shows the result. */
  play(request: RunRequest, round: Round): Promise<void>;
  warn(message: string): void;
  /** A round could not be run, as when its build failed. */
  onProblem(error: InputError): void;
  onChange(paths: readonly string[]): void;
  /** The calibration that a run borrowed is being checked. */
  onCheck(agent: string): void;
  /** It did not hold, so the run is repeated. */
  onVoid(): void;
  onIdle(folder: string): void;
}

const real = (paths: readonly (string | undefined)[]): string[] =>
  paths.flatMap((path) => (path === undefined ? [] : realPathOf(resolve(path))));

/** What the runs themselves write. */
function writtenBy({ out, record, cassettes }: RunRequest): string[] {
  const recordings = record ? recordingFolder(cassettes, process.cwd()) : undefined;
  return real([stateHome(), process.env.E2E_WORKDIR, out, recordings, "audit-failures"]);
}

function namedBy(flags: RunRequest): string[] {
  const { agents = [], suites = [], plugins = [] } = withFiles(flags);
  const files = [...agents.filter(isAgentFile), ...suites.filter((one) => existsSync(one))];
  return real([...files, ...plugins, flags.planFile, flags.project?.file]);
}

class Watch {
  private readonly folder: string;
  private readonly sources: Sources;
  private readonly edits = new Edits();
  private readonly lender = new Lender();
  /** Aborted by a change, and replaced for each round. */
  private round = new AbortController();
  private changed = new Set<string>();
  /** Also while an agent file's `prepare` may run. */
  private isBuilding = false;
  private needsBuild = true;
  private suiteFiles: string[] = [];
  private hint: NodeJS.Timeout | undefined;

  constructor(
    private readonly request: RunRequest,
    private readonly hooks: WatchHooks,
  ) {
    const filled = withFiles(request);
    this.folder = sourceFolderOf(filled);
    this.sources = new Sources(writtenBy(filled), () => this.lookSoon());
  }

  async untilAborted(): Promise<void> {
    const { hooks, sources } = this;
    const poll = setInterval(() => this.lookSoon(), POLL_MS);
    try {
      await sources.add([this.folder, ...namedBy(this.request)]);
      while (!hooks.signal.aborted) await this.playAndWait();
    } finally {
      clearInterval(poll);
      clearTimeout(this.hint);
      await sources.close();
    }
  }

  private lookSoon(): void {
    // The timer is not put off by further hints, since a file that is written all the time would then hide the others.
    this.hint ??= setTimeout(() => {
      this.hint = undefined;
      if (!this.isBuilding) this.look(false);
    }, SETTLE_MS).unref();
  }

  private async look(hasBuilt: boolean): Promise<void> {
    const changes = await this.sources.changes().catch((error: Error) => {
      this.hooks.warn(error.message);
      return [];
    });
    const paths = hasBuilt ? this.edits.duringBuild(changes) : this.edits.betweenBuilds(changes);
    for (const path of paths) this.changed.add(path);
    if (paths.length > 0) this.round.abort();
  }

  private async endBuild(): Promise<void> {
    if (!this.isBuilding) return;
    this.isBuilding = false;
    await this.look(true);
  }

  private async playAndWait(): Promise<void> {
    // What has changed up to now goes into this build.
    await this.look(false);
    const changed = [...this.changed];
    this.changed.clear();
    if (changed.length > 0) this.hooks.onChange(changed);
    const isOfSuite = (path: string): boolean => this.suiteFiles.some((one) => isWithin(one, path));
    this.needsBuild ||= !changed.every(isOfSuite);
    this.round = new AbortController();
    const signal = AbortSignal.any([this.hooks.signal, this.round.signal]);
    try {
      let isFirstTry = true;
      while (!(await this.playOnce(signal, isFirstTry))) {
        isFirstTry = false;
        this.hooks.onVoid();
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    if (!signal.aborted) this.hooks.onIdle(this.folder);
    while (!signal.aborted) await delay(POLL_MS, undefined, { signal }).catch(() => undefined);
  }

  /** Resolves to whether the result stands. */
  private async playOnce(signal: AbortSignal, isFirstTry: boolean): Promise<boolean> {
    const { hooks, lender } = this;
    const voider = new AbortController();
    const whenSure: (() => void)[] = [];
    let runId: string | undefined;
    let afterBuild: Promise<void> | undefined;
    let timer: NodeJS.Timeout | undefined;
    let checking: Promise<void> | undefined;
    const check = async (): Promise<void> => {
      const onCalibrate = ({ id }: { id: string }): AbortSignal => {
        hooks.onCheck(id);
        return signal;
      };
      const holds = await lender
        .holds(signal, { warn: hooks.warn, onCalibrate })
        .catch(() => false);
      if (!holds) voider.abort();
    };
    const round: Round = {
      signal: AbortSignal.any([signal, voider.signal]),
      lend: (agent, measure) => {
        afterBuild ??= this.endBuild();
        return lender.lend(agent, measure);
      },
      whenSure: (forget) => whenSure.push(forget),
      onPlanned: (run) => {
        runId = run.manifest.id;
        afterBuild = (afterBuild ?? this.endBuild()).then(() => this.watchSuites(run));
        timer = setTimeout(() => (checking ??= check()), CHECK_AFTER_MS);
      },
    };
    lender.begin(isFirstTry);
    const problem = await this.buildAndPlay(round);
    clearTimeout(timer);
    await (afterBuild ?? this.endBuild());
    if (!signal.aborted) checking ??= check();
    await checking;
    signal.throwIfAborted();
    if (voider.signal.aborted) {
      const store = new RunStore(stateHome());
      if (runId !== undefined && store.has(runId)) await store.remove(runId);
      return false;
    }
    if (problem) hooks.onProblem(problem);
    for (const forget of whenSure) forget();
    return true;
  }

  private async buildAndPlay(round: Round): Promise<InputError | undefined> {
    const { request, hooks } = this;
    this.isBuilding = true;
    try {
      if (this.needsBuild) await built(request, { onBuild: hooks.onBuild, signal: round.signal });
      this.needsBuild = false;
      await hooks.play({ ...request, isBuilt: true }, round);
    } catch (error) {
      if (error instanceof InputError) return error;
      if (!round.signal.aborted) throw error;
    }
    return undefined;
  }

  private async watchSuites({ inputs }: FrozenRun): Promise<void> {
    const files = Object.values(inputs.suites).flatMap(({ sources }) => sources);
    const isOwn = (path: string): boolean =>
      ![shipped("suites"), stateHome()].some((folder) => isWithin(realPathOf(folder), path));
    this.suiteFiles = real(files).filter(isOwn);
    await this.sources.add(this.suiteFiles).catch((error: Error) => this.hooks.warn(error.message));
  }
}

/** Resolves when `hooks.signal` is aborted. Throws InputError if it cannot begin. */
export function watchRequest(request: RunRequest, hooks: WatchHooks): Promise<void> {
  if (request.dryRun) {
    throw new InputError("--dry-run runs nothing, so there is nothing to watch.", "Leave one out.");
  }
  return new Watch(request, hooks).untilAborted();
}
