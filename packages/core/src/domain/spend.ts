import { sum } from "@dhelix-e2e/base";
import type { Usage } from "@dhelix-e2e/fixtures";
import type { SessionSummary } from "./summary.ts";

/** US dollars for a million tokens. */
export interface Rates {
  input: number;
  output: number;
  /** Defaults to the input price. */
  cachedInput?: number;
  /** Defaults to 1.25 times the input price, which Anthropic asks. */
  cacheWrite?: number;
}

export interface Price extends Rates {
  /** Other rates for the whole of a request whose input is over so many tokens, the lowest first. */
  tiers?: (Rates & { overTokens: number })[];
  /** The list that it came from, with its date. Absent when the user set it. */
  listedIn?: string;
}

const CACHE_WRITE_FACTOR = 1.25;

export interface Spend {
  tokens: number;
  costUsd: number;
}

/** Limits on live replies. A request is refused once one has been reached. */
export interface Budget {
  sessionTokens?: number;
  sessionCost?: number;
  runTokens?: number;
  runCost?: number;
}

/** What one run has spent, wherever its sessions are. */
export interface Ledger {
  add(sessionId: string, spend: Spend): Promise<void>;
  totals(sessionId: string): Promise<{ session: Spend; run: Spend }>;
}

/** Undefined when the price or the usage is unknown, which is not the same as free. */
export function costOf(usage: Usage | undefined, price: Price | undefined): number | undefined {
  if (!usage || !price) return undefined;
  const { inputTokens, outputTokens, cachedTokens, cacheWriteTokens = 0 } = usage;
  const rates = price.tiers?.findLast(({ overTokens }) => inputTokens > overTokens) ?? price;
  const { input, output, cachedInput = input, cacheWrite = input * CACHE_WRITE_FACTOR } = rates;
  const plainTokens = inputTokens - cachedTokens - cacheWriteTokens;
  const inputCost =
    plainTokens * input + cachedTokens * cachedInput + cacheWriteTokens * cacheWrite;
  return (inputCost + outputTokens * output) / 1_000_000;
}

export const tokensIn = (usages: readonly Usage[]): number =>
  sum(usages.map(({ inputTokens, outputTokens }) => inputTokens + outputTokens));

/** The usage of each reply that a live service gave, in this attempt or an earlier one. */
export function paidUsage({ turns }: SessionSummary): Usage[] {
  return turns
    .flatMap(({ exchanges }) => exchanges)
    .filter(({ origin }) => origin === "live" || origin === "journal")
    .flatMap(({ usage }) => usage ?? []);
}

/** What a session's log shows that it paid for. A budget that is set or renewed later starts from this. */
export function spentBy({ price }: { price?: Price }, summary: SessionSummary): Spend {
  const usages = paidUsage(summary);
  const judgeCost = summary.judgement?.costUsd ?? 0;
  return {
    tokens: tokensIn(usages),
    costUsd: sum(usages.map((usage) => costOf(usage, price) ?? 0)) + judgeCost,
  };
}

const NOTHING: Spend = { tokens: 0, costUsd: 0 };
const plus = (a: Spend, b: Spend): Spend => ({
  tokens: a.tokens + b.tokens,
  costUsd: a.costUsd + b.costUsd,
});

/** For a run that lives in one process. */
export class MemoryLedger implements Ledger {
  private readonly sessions = new Map<string, Spend>();
  private run = NOTHING;

  async add(sessionId: string, spend: Spend): Promise<void> {
    this.sessions.set(sessionId, plus(this.sessions.get(sessionId) ?? NOTHING, spend));
    this.run = plus(this.run, spend);
  }

  async totals(sessionId: string): Promise<{ session: Spend; run: Spend }> {
    return { session: this.sessions.get(sessionId) ?? NOTHING, run: this.run };
  }
}
