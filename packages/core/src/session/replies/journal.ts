import { mapStrings } from "@dhelix-e2e/base";
import { type Places, type StoredExchange, unpackExchanges } from "@dhelix-e2e/fixtures/cassette";
import type { KeptReasoning, RecordedExchange } from "@dhelix-e2e/fixtures/gateway";
import type { CheckResult } from "../../domain/check-result.ts";
import type { Judgement } from "../../domain/judgement.ts";
import type { TimeLeft } from "../../domain/stop.ts";

export const JOURNAL_FORMAT_VERSION = 1;

/** Durable storage for one session's journal, which outlasts its attempts. */
export interface Journal {
  /** What earlier attempts wrote, in order. */
  readonly earlier: readonly string[];
  /** Resolves once the line would survive a crash. */
  append(line: string): Promise<void>;
  /** Rejects if this attempt no longer holds the session. Asked before anything is paid for. */
  confirm?(): Promise<void>;
}

interface JournalledFailure {
  turn: number;
  message: string;
  timeLimit?: boolean;
  crash?: boolean;
}

export type JournalEntry =
  | { kind: "attempt"; v: number; places: Places }
  /** The first journals have no `timeLeft`. */
  | { kind: "exchange"; exchange: StoredExchange; timeLeft?: TimeLeft }
  | { kind: "reasoning"; calls: KeptReasoning }
  /** `turn` is null after the last turn, and `at` is the check's place in its list. */
  | { kind: "checked"; turn: number | null; at: number; result: CheckResult }
  /** The first journals kept a turn's checks in one entry. */
  | { kind: "graded"; turn: number; checks: CheckResult[] }
  | { kind: "judged"; judgement: Judgement }
  | ({ kind: "failed" } & JournalledFailure)
  | { kind: "diverged"; turn?: number };

/** What the earlier attempts at a session came to. */
export interface Past {
  places: Places;
  exchanges: RecordedExchange[];
  /** For each turn, what its limits had left after each of its exchanges. */
  timeLeft: TimeLeft[][];
  reasoning: KeptReasoning;
  checks: Map<number | null, CheckResult[]>;
  judgement?: Judgement;
  /** By turn. Only a Harbor task goes on after one. */
  failures: Map<number, JournalledFailure>;
  diverged: boolean;
}

function moved(exchanges: StoredExchange[], from: Places, to: Places): StoredExchange[] {
  const moves = Object.entries(from).flatMap(([role, was]) =>
    to[role] && to[role] !== was ? [[was, to[role]]] : [],
  );
  return mapStrings(exchanges, (text) =>
    moves.reduce((now, [was = "", is = ""]) => now.replaceAll(was, is), text),
  );
}

/** From that turn on the session does other work, of which the earlier results say nothing. */
export function markDiverged(past: Past, fromTurn = Number.POSITIVE_INFINITY): void {
  past.diverged = true;
  past.judgement = undefined;
  for (const turn of past.checks.keys())
    if (turn === null || turn >= fromTurn) past.checks.delete(turn);
}

export function readJournal(lines: readonly string[]): Past {
  const attempts: { places: Places; exchanges: StoredExchange[] }[] = [];
  const past: Past = {
    places: {},
    exchanges: [],
    checks: new Map(),
    failures: new Map(),
    timeLeft: [],
    reasoning: [],
    diverged: false,
  };
  for (const entry of lines.map((line): JournalEntry => JSON.parse(line))) {
    if (entry.kind === "attempt" && entry.v > JOURNAL_FORMAT_VERSION) {
      throw new Error("The session's journal was written by a newer dhelix-e2e.");
    }
    if (entry.kind === "attempt") attempts.push({ places: entry.places, exchanges: [] });
    if (entry.kind === "exchange") {
      const { exchange, timeLeft = {} } = entry;
      attempts.at(-1)?.exchanges.push(exchange);
      past.timeLeft[exchange.turn] = [...(past.timeLeft[exchange.turn] ?? []), timeLeft];
    }
    if (entry.kind === "reasoning") past.reasoning.push(...entry.calls);
    if (entry.kind === "graded") past.checks.set(entry.turn, entry.checks);
    if (entry.kind === "failed") past.failures.set(entry.turn, entry);
    if (entry.kind === "checked") {
      const before = past.checks.get(entry.turn)?.slice(0, entry.at) ?? [];
      past.checks.set(entry.turn, [...before, entry.result]);
    }
    if (entry.kind === "judged") past.judgement = entry.judgement;
    if (entry.kind === "diverged") markDiverged(past, entry.turn);
  }
  // Each attempt had its own folders and gateway; a player knows of one set.
  past.places = attempts.at(-1)?.places ?? {};
  past.exchanges = attempts
    .flatMap(({ exchanges, places }) => unpackExchanges(moved(exchanges, places, past.places)))
    // Within a turn they stay in the order of writing, since each attempt numbered them anew.
    .sort((a, b) => a.turn - b.turn);
  return past;
}
