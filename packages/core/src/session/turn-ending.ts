/** Turns that may, or must, end in an error. */
import type { TurnEnding } from "../domain/agent.ts";
import type { ExchangeRecord } from "../domain/events.ts";
import { SessionStop } from "../domain/stop.ts";
import type { Turn } from "../domain/suite.ts";
import type { SessionSummary } from "../domain/summary.ts";
import { ownWords } from "./own-words.ts";

const EMPTY_REPLY = "the model's last reply was empty, and the agent ended the turn";

/** The error that the turn ended in, if the suite allows one and the agent reported it. */
export function allowedError(
  { ends = "normally", local }: Turn,
  { problem, notice, reply }: TurnEnding,
  exchanges: readonly ExchangeRecord[],
): string | undefined {
  if (ends === "normally") return undefined;
  const last = exchanges.findLast(({ side }) => !side);
  // An agent that never asked the model has met none of what the suite put in its way.
  if (!last) return local ? problem : undefined;
  const isAnswer = last.finish === "stop" && last.text.trim() !== "";
  if (isAnswer) return ends === "in_error" ? problem : undefined;
  const reported = problem ?? notice ?? ownWords(reply, exchanges);
  // A model that has done its work may have nothing to add, and then the agent has nothing to report.
  const hasWorked = exchanges.some(({ finish }) => finish === "tool_calls");
  const maySayNothing = ends === "either" && last.finish === "stop" && hasWorked;
  return reported ?? (maySayNothing ? EMPTY_REPLY : undefined);
}

/** For a turn in which the agent reported no error. Throws if it had one to report. */
export function requireNothingToReport(
  { ends = "normally" }: Turn,
  index: number,
  exchanges: readonly ExchangeRecord[],
): void {
  const last = exchanges.findLast(({ side }) => !side);
  if (ends === "either" && last?.finish === "stop" && last.text.trim() === "") {
    const message = `The model gave no answer in turn ${index}, and the agent did not say so.`;
    throw new SessionStop("failed", message);
  }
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
