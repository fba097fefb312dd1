/** Turns that may, or must, end in an error. */
import type { TurnEnding } from "../domain/agent.ts";
import type { ExchangeRecord } from "../domain/events.ts";
import { SessionStop } from "../domain/stop.ts";
import type { Turn } from "../domain/suite.ts";
import type { SessionSummary } from "../domain/summary.ts";

const EMPTY_REPLY = "the model's reply was empty, and the agent ended the turn";

/** What the agent told the user beyond the model's words. */
function ownWords(reply: string, exchanges: readonly ExchangeRecord[]): string | undefined {
  const rest = exchanges.reduce((left, { text }) => left.replace(text.trim(), ""), reply).trim();
  return /\p{L}/u.test(rest) ? `the agent said: ${rest}` : undefined;
}

/** The error that the turn ended in, if the suite allows one and the agent reported it. */
export function allowedError(
  { ends = "normally", local }: Turn,
  { problem, reply }: TurnEnding,
  exchanges: readonly ExchangeRecord[],
): string | undefined {
  if (ends === "normally") return undefined;
  const last = exchanges.findLast(({ side }) => !side);
  // An agent that never asked the model has met none of what the suite put in its way.
  if (!last) return local ? problem : undefined;
  if (last.finish !== "stop") return problem ?? ownWords(reply, exchanges);
  if (ends === "in_error") return problem;
  // A model may have nothing to say, so an agent that takes it at its word has nothing to report.
  return last.text.trim() === "" ? (problem ?? EMPTY_REPLY) : undefined;
}

/** For a turn that ended with no error. Throws if it was to end in one. */
export function requireNoErrorExpected({ ends }: Turn, index: number): void {
  if (ends !== "in_error") return;
  throw new SessionStop(
    "failed",
    `Turn ${index} was to end in an error, but the agent reported none.`,
  );
}

/** Whether all replies so far were a script's, so that no error in them is a real service's. */
export function isSimulated({ start, wentLive }: SessionSummary): boolean {
  const supply = start?.supply;
  if (supply?.kind === "cassette") return supply.origin.replies === "script" && !wentLive;
  return supply?.kind === "script";
}
