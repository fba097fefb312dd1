/** A session as the engine runs it for a test: each call becomes a part of its suite. */
import {
  asObject,
  InputError,
  isObject,
  type JsonObject,
  parseJson,
  stateHome,
} from "@dhelix-e2e/base";
import {
  limitsConsent,
  missingFeature,
  missingMeans,
  namingOwnFile,
  type RunState,
  type Suite,
  type Turn as SuiteTurn,
  suiteDigest,
  userDid,
} from "@dhelix-e2e/core";
import { RunStore } from "@dhelix-e2e/core/run";
import {
  extendSuite,
  type Session,
  type SuitePart,
  type TurnSource,
} from "@dhelix-e2e/core/session";
import { loadSuiteTurn } from "@dhelix-e2e/core/suite";
import { buildReport, issuesOf, type Report, sessionReport, stopReason } from "@dhelix-e2e/reports";
import { executeRun } from "../runs/execute.ts";
import { describeCheck, describeFailure, describeTurn, viewHint } from "./explain.ts";
import { type PlannedSession, planSession } from "./plan-session.ts";
import { SessionError, type SessionPlace, type Turn } from "./session-types.ts";

const MAX_FILES_NAMED = 30;

/** What the session needs of the test. */
export interface Tester {
  permits: TurnSource["permits"];
  warn(message: string): void;
  /** Aborts when the test gives up, or its process is gone. */
  signal: AbortSignal;
}

function turnAt(index: number, { evidence, recorder }: Session): Turn | undefined {
  const record = evidence.summary.turns[index];
  if (!record) return undefined;
  const { prompt, reply, screen, reportedError, findings = [], userActions = [] } = record;
  const sent = recorder.exchanges().filter(({ turn }) => turn === index);
  // The test sees what was really said, as checks do.
  return evidence.redactor.reveal({
    index,
    prompt,
    reply,
    screen,
    reportedError,
    findings,
    toolCalls: record.toolUses.map(({ name, arguments: args, actions, result }) => ({
      name,
      arguments: args,
      input: asObject(parseJson(args)),
      actions,
      result: result && { failed: result.failed, text: result.text },
    })),
    requests: sent.map(({ index: at, request: { model, settings, tools, items } }) => {
      const side = record.exchanges.find((one) => one.index === at)?.side ?? false;
      return { side, model, settings, tools, items };
    }),
    changes: record.changes.map(({ path, change }) => ({ path, change })),
    permissions: userActions
      .filter(({ action }) => action === "allow" || action === "deny")
      .map(({ action, detail }) => ({ what: detail, allowed: action === "allow" })),
    interrupted: userDid(record, "interrupt"),
  });
}

export class DrivenSession implements TurnSource {
  wantsInterrupt = false;
  readonly permits: TurnSource["permits"];
  /** Rejects only for a fault of the harness. */
  private readonly ended: Promise<RunState>;
  private readonly canceller = new AbortController();
  /** The suite as the test has written it so far. */
  private readonly written: Suite;
  /** The engine's own session, from when it is ready. */
  private session: Session | undefined;
  private give: (part: SuitePart | undefined) => void = () => undefined;
  private onIdle: () => void = () => undefined;
  /** The calls that have yet to settle. The engine takes one at a time. */
  private readonly calls = new Set<Promise<unknown>>();
  private runningTurn: Promise<Turn> | undefined;
  /** The labels of the failed checks that the test has heard of. */
  private readonly toldChecks = new Set<string>();
  private isEndTold = false;

  private constructor(
    private readonly planned: PlannedSession,
    { permits, warn, signal }: Tester,
  ) {
    this.permits = permits;
    this.written = { ...planned.suite, turns: [], script: [] };
    this.ended = executeRun(planned.run, {
      turnSource: this,
      warn,
      signal: AbortSignal.any([signal, this.canceller.signal]),
      onEvent(_plan, event) {
        if (event.type === "notice" && event.level === "warning") warn(event.message);
      },
      onResult: async () => this.storeSuite(),
    });
  }

  static async open(options: unknown, tester: Tester): Promise<DrivenSession> {
    const driven = new DrivenSession(await planSession(options, tester), tester);
    await driven.untilIdle();
    return driven;
  }

  get place(): SessionPlace {
    return { runId: this.planned.run.manifest.id, workspace: this.session?.workspace?.root ?? "" };
  }

  next(session: Session): Promise<SuitePart | undefined> {
    this.session = session;
    this.onIdle();
    return new Promise((resolve) => {
      this.give = resolve;
    });
  }

  async send(written: JsonObject, { asks }: { asks: boolean }): Promise<Turn> {
    if (this.runningTurn) {
      const fix = "Await it first. To type during a turn, give that turn the option `type`.";
      throw new InputError("send: a turn is still running.", fix);
    }
    this.wantsInterrupt = false;
    this.runningTurn = this.inOrder(async () => {
      await this.play(this.turnPart(written, asks));
      return this.lastTurn() as Turn;
    });
    try {
      return await this.runningTurn;
    } finally {
      this.runningTurn = undefined;
    }
  }

  async interrupt(): Promise<void> {
    this.requireAbility(
      missingMeans([{ interrupt: { during: "call" } }], this.planned.driver.means),
    );
    if (!this.runningTurn) throw new InputError("interrupt: no turn is running.");
    this.wantsInterrupt = true;
    // If the turn fails, `send` says so.
    const turn = await this.runningTurn.catch(() => undefined);
    if (turn && !turn.interrupted) {
      throw this.failure(`Turn ${turn.index} ended before it could be interrupted.`);
    }
  }

  check(checks: unknown[]): Promise<void> {
    return this.inOrder(async () => {
      if (checks.length === 0) throw new InputError("check: there is no check to run.");
      // Some checks only advise by default, but a test that names one means it.
      const meant = checks.map((check) =>
        isObject(check) ? { advisory: false, ...check } : check,
      );
      const { turn, customChecks } = this.load({ prompt: "none", checks: meant }, "check");
      if (this.written.turns.length === 0) {
        throw new InputError("check: a check grades the last turn.", "Send a prompt first.");
      }
      const results = (): number => this.session?.evidence.summary.turns.at(-1)?.checks.length ?? 0;
      const before = results();
      await this.play({ checks: turn.checks, customChecks });
      if (results() === before)
        throw this.failure("No check ran, since the agent gave the turn up.");
    });
  }

  exists(path: string): boolean {
    return this.session?.workspace?.exists(this.ownPath(path)) ?? false;
  }

  readBytes(path: string): Buffer {
    const workspace = this.session?.workspace;
    const bytes = workspace?.readBytes(this.ownPath(path));
    if (bytes !== undefined) return bytes;
    if (this.exists(path)) throw this.failure(`${path} is not a regular file of up to 32 MiB.`);
    const files = workspace?.list().slice(0, MAX_FILES_NAMED).join(", ") || "no file";
    throw this.failure(`The workspace has no ${path}. It has ${files}.`);
  }

  async close(): Promise<Report> {
    if (this.calls.size > 0) this.canceller.abort();
    await Promise.allSettled(this.calls);
    this.give(undefined);
    const state = await this.ended;
    const report = buildReport(state);
    const session = this.report();
    const hasStopped = state.summaries[0]?.end?.stopped === true;
    // A test may open a session only to look at it, unless it has checks of its own for the end.
    const isIdle = this.written.turns.length === 0 && this.planned.head.checks === undefined;
    const hasNews = hasStopped || (!isIdle && this.untoldChecks().length > 0);
    if (hasNews && !this.isEndTold) throw this.failure(describeFailure(session));
    return report;
  }

  private inOrder<T>(work: () => Promise<T>): Promise<T> {
    const call = Promise.allSettled(this.calls)
      .then(work)
      .finally(() => this.calls.delete(call));
    this.calls.add(call);
    return call;
  }

  private load(turn: JsonObject, label: string) {
    const { head, plugins } = this.planned;
    const isFirst = this.written.turns.length === 0;
    const { turns, script, customChecks } = loadSuiteTurn(turn, { head, plugins, isFirst }, label);
    return { turn: turns.at(-1) as SuiteTurn, steps: script?.at(-1) ?? [], customChecks };
  }

  /** Throws InputError, and leaves the session as it was. */
  private turnPart(written: JsonObject, asks: boolean): SuitePart {
    const { plan, suite, driver } = this.planned;
    const part = this.load({ name: `turn ${this.written.turns.length}`, ...written }, "send");
    const { turn, steps } = part;
    if (plan.mode === "scripted" && steps.length === 0 && !turn.local) {
      throw new InputError(
        "send: a scripted session needs the model's replies.",
        'Add them, as in { steps: [{ say: "Done." }] }, or open the session with mode: "live".',
      );
    }
    this.requireAbility(
      missingMeans([asks ? { ...turn, permission: "allow" } : turn], driver.means),
    );
    if (turn.use) {
      const features = { [turn.use]: suite.features?.[turn.use] };
      this.requireAbility(missingFeature({ features, turns: [turn] }, driver));
    }
    const agentAsks = suite.userWill?.includes("permission") || limitsConsent(suite);
    if ((asks || turn.permission) && !agentAsks) {
      throw new InputError(
        "send: the agent was started so that it asks for no permission.",
        'Give openSession a default answer, as in permission: "allow".',
      );
    }
    return part;
  }

  private requireAbility(lack: string | undefined): void {
    if (lack) throw new InputError(`${this.planned.plan.agent} cannot take this turn: ${lack}.`);
  }

  private async play(part: SuitePart): Promise<void> {
    if (!this.session?.stopSwitch.reason) extendSuite(this.written, part);
    this.give(part);
    await this.untilIdle();
    const failed = this.untoldChecks();
    for (const { label } of failed) this.toldChecks.add(label);
    if (failed.length > 0) throw this.failure(failed.map(describeCheck).join("\n"));
  }

  /** Resolves when the engine wants the next part. Rejects if the session ends instead. */
  private async untilIdle(): Promise<void> {
    const idle = new Promise<undefined>((resolve) => {
      this.onIdle = (): void => resolve(undefined);
    });
    const state = await Promise.race([idle, this.ended]);
    const [summary] = state?.summaries ?? [];
    if (!summary) return;
    this.isEndTold = true;
    const session = sessionReport(this.planned.plan, summary);
    // The checks at the end only repeat what stopped it.
    const cause = stopReason(session) ? { ...session, checks: [] } : session;
    throw this.failure(describeFailure(cause));
  }

  private report() {
    return sessionReport(this.planned.plan, (this.session as Session).evidence.summary);
  }

  private untoldChecks() {
    return issuesOf(this.report()).filter(({ label }) => !this.toldChecks.has(label));
  }

  private lastTurn(): Turn | undefined {
    return this.session && turnAt(this.session.evidence.summary.turns.length - 1, this.session);
  }

  private failure(cause: string): SessionError {
    const turn = this.lastTurn();
    const parts = [cause, ...(turn ? [describeTurn(turn)] : []), viewHint(this.place.runId)];
    const message = parts.join("\n\n");
    // A runner's output ends up in the logs of CI.
    return new SessionError(this.session?.evidence.redactor.text(message) ?? message);
  }

  private ownPath(path: unknown): string {
    if (typeof path !== "string") throw new InputError("A path in the workspace must be text.");
    return namingOwnFile(path, this.planned.driver.instructionFile);
  }

  /** So that `regrade`, `freeze` and `compare` find the suite that was played. */
  private storeSuite(): void {
    const { run, plan } = this.planned;
    run.inputs.suites[plan.suite] = this.written;
    plan.totalTurns = this.written.turns.length;
    plan.suiteDigest = suiteDigest(this.written);
    new RunStore(stateHome()).create(run);
  }
}
