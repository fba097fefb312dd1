import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { defined } from "@dhelix-e2e/base";
import type { RecordedExchange } from "@dhelix-e2e/fixtures/gateway";
import { createFolders, runCommand } from "@dhelix-e2e/sandbox";
import {
  copyTree,
  FolderView,
  type FrozenFiles,
  layDown,
  removeTree,
  viewAfter,
} from "@dhelix-e2e/sandbox/workspace";
import type { CheckOutcome, CheckResult, CheckSpec } from "../domain/check-result.ts";
import type { SessionSummary } from "../domain/summary.ts";
import type { Confinement } from "../toolchains/confinement.ts";
import { type Check, type CheckContext, type Excuse, failed, type Scratch } from "./kit/check.ts";

export interface GraderOptions
  extends Pick<CheckContext, "suite" | "limits" | "browser" | "instructionFile"> {
  /** With the suite's own among them. */
  plugins: {
    check(type: string): Check;
    excuse(spec: CheckSpec, context: CheckContext): Excuse | undefined;
  };
  workspace: FolderView;
  summary: SessionSummary;
  /** Absent when no agent ran. */
  exchanges?(): readonly RecordedExchange[];
  /** The folder of file versions that the summary's changes name. */
  objects: string;
  /** Where copies are made, out of the agent's sight. */
  scratchRoot: string;
  /** Permission bits that all files and folders of a copy get. */
  addedMode?: number;
  confinement: Pick<Confinement, "locate" | "create">;
  /** Aborting kills running commands, and their checks give no result. */
  signal: AbortSignal;
  onResult(turn: number | undefined, result: CheckResult): void;
}

/** A check that states the hard spot blames nobody: where it does not hold, the spot was not reached. */
function asHardSpot(outcome: CheckOutcome, { name }: CheckSpec): CheckOutcome {
  if (outcome.verdict !== "failed") return { ...outcome, hardSpot: true };
  // The message becomes the session's reason, which is shown without the check.
  const message = name ? `"${name}" does not hold: ${outcome.message}` : outcome.message;
  return { ...outcome, message, verdict: "unverified", notApplicable: true, hardSpot: true };
}

/** What a check sees that has a mark. */
function narrowed(context: CheckContext, { mark }: CheckSpec): CheckContext {
  if (mark === undefined) return context;
  const scope = context.scope.map((turn) => ({
    ...turn,
    toolUses: turn.toolUses.filter((use) => use.arguments.includes(mark)),
  }));
  return { ...context, scope };
}

/** The checks after the last turn also run when a session has stopped short of their case. */
function whyUnreached(
  { mark, case: id }: CheckSpec,
  { scope, turns, suite }: CheckContext,
): string | undefined {
  const isOwn = ({ name }: { name: string }): boolean => name === id;
  if (id !== undefined && suite.turns.some(isOwn) && !turns.some(isOwn))
    return `no turn of ${id} was begun`;
  const hasCalls = scope.some(({ toolUses }) => toolUses.length > 0);
  return mark === undefined || hasCalls ? undefined : `no call was made that holds ${mark}`;
}

/** Runs checks. It reads the workspace, and runs commands only on copies. */
export class Grader {
  constructor(private readonly options: GraderOptions) {}

  /** `turn` is undefined for the checks after the last turn. */
  async grade(specs: readonly CheckSpec[], turn: number | undefined): Promise<void> {
    if (specs.length === 0) return;
    const context = { ...this.contextFor(turn), files: await this.options.workspace.withList() };
    const mayGiveUp = turn !== undefined && context.suite.turns[turn]?.ends === "either";
    if (mayGiveUp && context.turns[turn]?.reportedError !== undefined) return;
    for (const spec of specs) {
      this.options.signal.throwIfAborted();
      const outcome = await this.outcomeOf(spec, narrowed(context, spec));
      this.options.signal.throwIfAborted();
      const result: CheckResult = { type: spec.type, name: spec.name, ...outcome };
      Object.assign(result, defined({ case: spec.case, rank: outcome.rank ?? spec.rank }));
      if (spec.advisory === true) result.advisory = true;
      this.options.onResult(turn, result);
    }
  }

  private async outcomeOf(spec: CheckSpec, context: CheckContext): Promise<CheckOutcome> {
    const unreached = whyUnreached(spec, context);
    if (unreached) return asHardSpot(failed(unreached, { unreached: true }), spec);
    const found = await this.options.plugins.check(spec.type).run(spec, context);
    return spec.hardSpot ? asHardSpot(found, spec) : this.excused(found, spec, context);
  }

  private excused(outcome: CheckOutcome, spec: CheckSpec, context: CheckContext): CheckOutcome {
    if (outcome.verdict !== "failed") return outcome;
    const excuse = this.options.plugins.excuse(spec, context);
    if (!excuse) return outcome;
    const message = `${outcome.message}, and ${excuse.reason}`;
    return { ...outcome, verdict: "unverified", message, data: excuse.data };
  }

  private contextFor(turn: number | undefined): CheckContext {
    const { suite, limits, instructionFile, workspace, summary, objects, confinement } =
      this.options;
    const turns = summary.turns.slice(0, turn === undefined ? undefined : turn + 1);
    const sharedWork = new Map<string, Promise<unknown>>();
    return {
      suite,
      limits,
      instructionFile,
      browser: this.options.browser,
      agent: summary.start?.agent,
      turn,
      turns,
      scope: turn === undefined ? turns : turns.slice(turn),
      exchanges: () => this.options.exchanges?.() ?? [],
      files: workspace,
      filesAfter: (last) =>
        viewAfter(
          [...summary.startingFiles, ...turns.slice(0, last + 1).flatMap((one) => one.changes)],
          objects,
        ),
      withScratch: (work, readable) => this.withScratch(work, readable),
      withFiles: (files, work, readable) => this.withScratch(work, readable, files),
      shared<T>(key: string, work: () => Promise<T>): Promise<T> {
        if (!sharedWork.has(key)) sharedWork.set(key, work());
        return sharedWork.get(key) as Promise<T>;
      },
      signal: this.options.signal,
      hasProgram: (name) => confinement.locate(name) !== undefined,
    };
  }

  private async withScratch<T>(
    work: (scratch: Scratch) => Promise<T>,
    readable?: readonly string[],
    files?: FrozenFiles,
  ): Promise<T> {
    const { workspace, scratchRoot, confinement, limits, signal } = this.options;
    const root = await mkdtemp(join(scratchRoot, "copy-"));
    const folders = createFolders(root);
    const sandbox = await confinement.create(folders, readable);
    const close = (): Promise<void> => sandbox.close();
    signal.addEventListener("abort", close);
    try {
      if (files) layDown(files, folders.workspace);
      else await copyTree(workspace.root, folders.workspace, signal, this.options.addedMode);
      signal.throwIfAborted();
      return await work({
        sandbox,
        files: new FolderView(folders.workspace, workspace.unlisted),
        shell: (line, { cwd, env, timeoutMs = limits.commandTimeoutMs } = {}) =>
          runCommand(sandbox, { command: ["/bin/sh", "-c", line], cwd, env }, timeoutMs),
      });
    } finally {
      signal.removeEventListener("abort", close);
      await close();
      await removeTree(root);
    }
  }
}
