import { ExchangePacker } from "@dhelix-e2e/fixtures/cassette";
import type { Answer, Exchange, Generation } from "@dhelix-e2e/fixtures/gateway";
import { CassettePlayer, Divergence, FIELDS, type Finding } from "@dhelix-e2e/fixtures/replay";
import { SessionStop } from "../../domain/stop.ts";
import {
  JOURNAL_FORMAT_VERSION,
  type Journal,
  type JournalEntry,
  markDiverged,
  type Past,
  readJournal,
} from "./journal.ts";
import { playerOptions } from "./replay.ts";
import type { Replies, RepliesContext } from "./replies.ts";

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
export class Resumption {
  readonly past: Past;
  private readonly player: CassettePlayer;
  private readonly packer = new ExchangePacker();
  /** Of the current turn, by their index. */
  private readonly replayedFaults = new Set<number>();
  private hasBegun = false;
  private turn = 0;
  private firstMiss: Finding | undefined;
  private hasLeftJournal = false;

  constructor(
    private readonly context: RepliesContext,
    private readonly journal: Journal,
  ) {
    const { plan, suite } = context.spec;
    this.past = readJournal(journal.earlier);
    const { places, exchanges } = this.past;
    const origin = { ...plan, replies: "live" as const, recordedAt: "" };
    const prompts = suite.turns.map(({ prompt }) => prompt);
    this.player = new CassettePlayer(
      { origin, suite: { id: suite.id, prompts }, places, exchanges },
      { ...playerOptions(context), strict: false, onDrift: () => undefined },
    );
  }

  over(live: Replies): Replies {
    return {
      ...live,
      beginTurn: (turn, prompt) => {
        this.turn = turn;
        this.firstMiss = undefined;
        this.replayedFaults.clear();
        live.beginTurn?.(turn, prompt);
      },
      answer: (generation) => this.replay(generation) ?? this.askLive(live, generation),
      afterExchange: async (exchange) => {
        if (isFinishedLiveReply(exchange) || this.isNewFault(exchange)) {
          const timeLeft = this.context.stopSwitch.timeLeft();
          await this.write({ kind: "exchange", exchange: this.packer.pack(exchange), timeLeft });
        }
        await live.afterExchange?.(exchange);
      },
      endTurn: (turn) => {
        if (this.player.remaining(turn) > 0) this.diverge(this.firstMiss);
        const recordedStop = this.earlierFailure();
        return recordedStop ? { recordedStop } : live.endTurn?.(turn);
      },
    };
  }

  /** Adds to the journal, without secrets. If that fails, the session stops. */
  keep(entry: JournalEntry): void {
    const { evidence, stopSwitch } = this.context;
    this.write(evidence.redactor.value(entry)).catch((error: unknown) => stopSwitch.stop(error));
  }

  /** Call it once the blame for a stop is settled. */
  keepFailure(reason: SessionStop | undefined): void {
    if (reason?.verdict !== "failed" || this.past.failures.has(this.turn)) return;
    if (this.player.remaining(this.turn) > 0) this.diverge(this.firstMiss);
    const { timeLimit, crash } = reason.details;
    const failure = { turn: this.turn, message: reason.message, timeLimit, crash };
    this.past.failures.set(this.turn, failure);
    this.keep({ kind: "failed", ...failure });
  }

  private replay(generation: Generation): Answer | undefined {
    if (this.past.exchanges.length === 0) return undefined;
    try {
      const answer = this.player.answer(generation);
      // The limits go on from where they stood at this reply: replaying costs no time, and gives none back.
      this.context.stopSwitch.restoreTimeLeft(this.past.timeLeft[generation.turn]?.shift() ?? {});
      if (answer.origin !== "fault") return { ...answer, origin: "journal" };
      this.replayedFaults.add(generation.index);
      return answer;
    } catch (error) {
      if (!(error instanceof Divergence)) throw error;
      // The reply was found, but names a process that does not exist today.
      if (error.finding.field === FIELDS.reply) this.diverge(error.finding);
      this.firstMiss ??= error.finding;
      return undefined;
    }
  }

  /** One that was still under way when the session stopped will strike again. */
  private isNewFault({ origin, index }: Exchange): boolean {
    return origin === "fault" && !this.replayedFaults.has(index) && !this.context.stopSwitch.reason;
  }

  private async askLive(live: Replies, generation: Generation): Promise<Answer> {
    const failure = this.earlierFailure();
    if (failure && !generation.side && generation.request.tools.length > 0) throw failure;
    await this.withoutChargingTime(this.journal.confirm?.());
    return live.answer(generation);
  }

  /** A session that had failed before the crash is not given another go. */
  private earlierFailure(): SessionStop | undefined {
    const failure = this.past.failures.get(this.turn);
    if (!failure) return undefined;
    const { message, timeLimit, crash } = failure;
    return new SessionStop("failed", message, { timeLimit, crash });
  }

  private diverge(finding: Finding | undefined): void {
    if (this.hasLeftJournal) return;
    this.hasLeftJournal = true;
    markDiverged(this.past, this.turn);
    const why = finding?.summary ?? "the agent ended the turn early";
    const message = `The session left its journal in turn ${this.turn} (${why}), and went on live. It stays out of pass rates.`;
    this.context.evidence.notify("warning", message);
    this.keep({ kind: "diverged", turn: this.turn });
  }

  private async write(entry: JournalEntry): Promise<void> {
    const { places } = this.context;
    const opening: JournalEntry = { kind: "attempt", v: JOURNAL_FORMAT_VERSION, places };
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
