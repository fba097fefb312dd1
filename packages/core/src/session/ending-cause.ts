import type { TurnEnding } from "../domain/agent.ts";
import { SessionStop } from "../domain/stop.ts";
import type { SessionSummary } from "../domain/summary.ts";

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
