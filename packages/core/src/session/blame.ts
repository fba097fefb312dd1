/** Whose fault it was that a turn went no further. Time that was not the agent's never makes it fail. */

import { formatDuration } from "@dhelix-e2e/base/input/duration";
import { isAgentsDoing, isTransient } from "@dhelix-e2e/fixtures/wire/failure-kind";
import type { TurnEnding } from "../domain/agent.ts";
import type { ExchangeRecord } from "../domain/events.ts";
import { SessionStop } from "../domain/stop.ts";
import type { SessionSummary } from "../domain/summary.ts";
import { isSimulated } from "./turn-ending.ts";

/** Injected faults have rules of their own. */
const isRealError = ({ error, origin }: ExchangeRecord): boolean =>
  error !== undefined && origin !== "fault";

function stopFor({ turn, error, failure }: ExchangeRecord, summary: SessionSummary): SessionStop {
  // The simulated provider is never at fault: what it refuses, the agent sent.
  if (isSimulated(summary)) {
    return new SessionStop("failed", `Turn ${turn} ended on a refused request: ${error}`);
  }
  if (isAgentsDoing(failure)) {
    const what = failure === "too_long" ? "too long" : "a broken history";
    return new SessionStop(
      "failed",
      `Turn ${turn} ended on a request that the service refused as ${what}: ${error}`,
    );
  }
  const message = `Turn ${turn} ended on an error from the model's service: ${error}`;
  return new SessionStop("errored", message, { cause: "upstream", isOutage: isTransient(failure) });
}

/** For a turn that the agent ended by itself. Undefined unless its last request got an error. */
export function stopForLastError(summary: SessionSummary, turn: number): SessionStop | undefined {
  const last = summary.turns[turn]?.exchanges.findLast(({ side }) => !side);
  return last && isRealError(last) ? stopFor(last, summary) : undefined;
}

/**
 * For a turn that ran into a limit: the same stop, unless the service used up what the agent was allowed.
 * `silentMs` is how long the service kept a request waiting in vain.
 */
export function blameForLimit(
  stop: SessionStop,
  summary: SessionSummary,
  turn: number,
  silentMs: number | undefined,
): SessionStop {
  const { timeLimit, exchangeLimit } = stop.details;
  if (stop.verdict !== "failed" || !(timeLimit || exchangeLimit)) return stop;
  if (timeLimit && silentMs !== undefined) {
    const message = `${stop.message} The model's service had sent nothing for ${formatDuration(silentMs)}.`;
    return new SessionStop("errored", message, { cause: "upstream", isOutage: true, timeLimit });
  }
  const exchanges = summary.turns[turn]?.exchanges ?? [];
  // Killing the agent cuts the request that it had under way.
  const wasCutByKill = (exchange: ExchangeRecord): boolean =>
    exchange === exchanges.at(-1) && exchange.finish === "incomplete";
  const finished = exchanges.filter((exchange) => !exchange.side && !wasCutByKill(exchange));
  const last = finished.at(-1);
  return last && isRealError(last) ? stopFor(last, summary) : stop;
}

/** For a turn that the agent ended without asking the model. Once it has reached the gateway, its set-up is not to blame. */
export function stopForNoRequest(
  { reply }: TurnEnding,
  turn: number,
  { turns }: SessionSummary,
): SessionStop {
  if (turns.some(({ exchanges }) => exchanges.some(({ side }) => !side))) {
    const answer = JSON.stringify(reply.trim().slice(0, 200));
    const message = `The agent never sent the prompt of turn ${turn} to the model. It answered ${answer}.`;
    return new SessionStop("failed", message);
  }
  const message = `Turn ${turn} ended with no request to the gateway. Check that the agent uses the base URL that it is given.`;
  return new SessionStop("errored", message, { cause: "harness" });
}

/** Set when a turn went wrong for a reason that says nothing about the agent's work. */
export function stopForCause(
  { problem, cause }: TurnEnding,
  turn: number,
  { start, turns }: SessionSummary,
): SessionStop | undefined {
  // For an agent that uses the gateway, the exchanges themselves say whether the service failed.
  if (cause === "service" && start?.agent?.direct) {
    const message = `Turn ${turn} ended on an error from the agent's own service: ${problem}`;
    return new SessionStop("errored", message, { cause: "upstream" });
  }
  const current = turns[turn];
  if (cause !== "launch" || current?.exchanges.length || current?.toolUses.length) return undefined;
  return new SessionStop("errored", `Turn ${turn} could not be launched: ${problem}`, {
    cause: "harness",
  });
}
