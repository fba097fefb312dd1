import { ExchangePacker } from "@dhelix-e2e/fixtures/cassette";
import type { Answer, Exchange, Generation, KeptReasoning } from "@dhelix-e2e/fixtures/gateway";
import { CassettePlayer, FIELDS, type Finding } from "@dhelix-e2e/fixtures/replay";
import type { CheckResult } from "../../domain/check-result.ts";
import type { Judgement } from "../../domain/judgement.ts";
import { SessionStop } from "../../domain/stop.ts";
import {
  JOURNAL_FORMAT_VERSION,
  type Journal,
  type JournalEntry,
  markDiverged,
  type Past,
  readJournal,
} from "./journal.ts";
import { playerOptions, replayThenLive } from "./replay.ts";
import type { Leftovers, Replies, RepliesContext } from "./replies.ts";
import { wrap } from "./replies.ts";

/** An error or a cut stream is not worth keeping: asking again is what the agent would do. */
function isFinishedLiveReply({ origin, response, reply }: Exchange): boolean {
  return (
    origin === "live" &&
    response.status < 400 &&
    response.ending === undefined &&
    reply.error === undefined
  );
}

/**
 * Journals a session's live replies, and answers from those of earlier attempts. Each request that the journal
 * cannot answer goes live by itself, since a title call or a subagent may have been in flight at the crash.
 * The journal has diverged only when one of its replies is never asked for.
 */
export class Resumption implements Replies {
  private readonly past: Past;
  private readonly player: CassettePlayer;
  private readonly next: Replies;
  private readonly packer = new ExchangePacker();
  /** Of the current turn, by their index. */
  private readonly replayedFaults = new Set<number>();
  private hasBegun = false;
  private turn = 0;
  private firstMiss: Finding | undefined;
  private hasLeftJournal = false;

  constructor(
    live: Replies,
    private readonly context: RepliesContext,
    private readonly journal: Journal,
  ) {
    const { plan, suite } = context.spec;
    this.past = readJournal(journal.earlier);
    const { places, exchanges } = this.past;
    const origin = { ...plan, replies: "live" as const, recordedAt: "" };
    this.player = new CassettePlayer(
      {
        origin,
        suite: { id: suite.id, prompts: suite.turns.map(({ prompt }) => prompt) },
        places,
        exchanges,
      },
      { ...playerOptions(context), strict: false, onDrift: () => undefined },
    );
    this.next = replayThenLive(
      { answer: (generation) => this.replay(generation) },
      wrap(live, { answer: (generation) => this.askLive(live, generation) }),
      { isReplaying: () => exchanges.length > 0, onMiss: (finding) => this.noteMiss(finding) },
    );
  }

  get diverged(): boolean {
    return this.past.diverged;
  }

  /** The first results of a turn, or of the end. A crash must be no second chance for a check that flakes. */
  keptChecks(turn: number | null): CheckResult[] {
    return this.past.checks.get(turn) ?? [];
  }

  keepCheck(turn: number | null, at: number, result: CheckResult): void {
    this.note({ kind: "checked", turn, at, result: this.context.evidence.redactor.value(result) });
  }

  get keptJudgement(): Judgement | undefined {
    return this.past.judgement;
  }

  keepJudgement(judgement: Judgement): void {
    this.note({ kind: "judged", judgement: this.context.evidence.redactor.value(judgement) });
  }

  keepReasoning(calls: KeptReasoning): void {
    this.note({ kind: "reasoning", calls: this.context.evidence.redactor.value(calls) });
  }

  beginTurn(turn: number, prompt: string): void {
    this.turn = turn;
    this.firstMiss = undefined;
    this.replayedFaults.clear();
    this.next.beginTurn?.(turn, prompt);
  }

  answer(generation: Generation): Answer | Promise<Answer> {
    return this.next.answer(generation);
  }

  async afterExchange(exchange: Exchange): Promise<void> {
    if (isFinishedLiveReply(exchange) || this.isNewFault(exchange)) {
      const timeLeft = this.context.stopSwitch.timeLeft();
      await this.write({ kind: "exchange", exchange: this.packer.pack(exchange), timeLeft });
    }
    await this.next.afterExchange?.(exchange);
  }

  endTurn(turn: number): Leftovers | undefined {
    if (this.player.remaining(turn) > 0) this.diverge(this.firstMiss);
    const recordedStop = this.earlierFailure();
    return recordedStop ? { recordedStop } : this.next.endTurn?.(turn);
  }

  endSession(): void {
    this.next.endSession?.();
  }

  close(): void {
    this.next.close?.();
  }

  /** Call it once the blame for a stop is settled. */
  keepFailure(reason: SessionStop | undefined): void {
    const { evidence } = this.context;
    if (reason?.verdict !== "failed" || this.past.failure) return;
    if (this.player.remaining(this.turn) > 0) this.diverge(this.firstMiss);
    const { timeLimit, crash } = reason.details;
    this.past.failure = {
      turn: this.turn,
      message: evidence.redactor.text(reason.message),
      timeLimit,
      crash,
    };
    this.note({ kind: "failed", ...this.past.failure });
  }

  private replay(generation: Generation): Answer {
    const answer = this.player.answer(generation);
    // The limits go on from where they stood at this reply: replaying costs no time, and gives none back.
    this.context.stopSwitch.restoreTimeLeft(this.past.timeLeft[generation.turn]?.shift() ?? {});
    if (answer.origin !== "fault") return { ...answer, origin: "journal" };
    this.replayedFaults.add(generation.index);
    return answer;
  }

  /** One that was still under way when the session stopped will strike again. */
  private isNewFault({ origin, index }: Exchange): boolean {
    return origin === "fault" && !this.replayedFaults.has(index) && !this.context.stopSwitch.reason;
  }

  private noteMiss(finding: Finding): void {
    // The reply was found, but names a process that does not exist today.
    if (finding.field === FIELDS.reply) this.diverge(finding);
    this.firstMiss ??= finding;
  }

  private async askLive(live: Replies, generation: Generation): Promise<Answer> {
    const failure = this.earlierFailure();
    if (failure && !generation.side && generation.request.tools.length > 0) throw failure;
    await this.withoutChargingTime(this.journal.confirm?.());
    return live.answer(generation);
  }

  /** A session that had failed before the crash is not given another go. */
  private earlierFailure(): SessionStop | undefined {
    if (this.past.failure?.turn !== this.turn) return undefined;
    const { message, timeLimit, crash } = this.past.failure;
    return new SessionStop("failed", message, { timeLimit, crash });
  }

  private diverge(finding: Finding | undefined): void {
    if (this.hasLeftJournal) return;
    this.hasLeftJournal = true;
    markDiverged(this.past, this.turn);
    const why = finding?.summary ?? "the agent ended the turn early";
    const message = `The session left its journal in turn ${this.turn} (${why}), and went on live. It stays out of pass rates.`;
    this.context.evidence.emit({ type: "notice", level: "warning", message });
    this.note({ kind: "diverged", turn: this.turn });
  }

  private note(entry: JournalEntry): void {
    this.write(entry).catch((error: unknown) => this.context.stopSwitch.stop(error));
  }

  private async write(entry: JournalEntry): Promise<void> {
    const opening: JournalEntry = {
      kind: "attempt",
      v: JOURNAL_FORMAT_VERSION,
      places: this.context.places,
    };
    const entries = this.hasBegun ? [entry] : [opening, entry];
    this.hasBegun = true;
    await this.withoutChargingTime(
      Promise.all(entries.map((one) => this.journal.append(JSON.stringify(one)))),
    );
  }

  /** Waiting for a journal that is briefly away is not the agent's time. */
  private async withoutChargingTime(work: Promise<unknown> | undefined): Promise<void> {
    const since = performance.now();
    await work;
    this.context.stopSwitch.postpone(performance.now() - since);
  }
}
