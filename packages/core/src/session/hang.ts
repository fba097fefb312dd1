/** Ends a turn in which the agent has gone quiet, long before the turn's own time limit would. */
import { formatDuration } from "@dhelix-e2e/base/input";
import { timeLimitStop } from "../domain/stop.ts";
import type { SessionSummary } from "../domain/summary.ts";
import type { TurnContext } from "./turn.ts";

const POLL_MS = 500;
/** A slow agent, or a busy machine, shows in how long the agent took to start. */
const STARTS_ALLOWED = 2;

function startUpMs({ turns: [first] }: SessionSummary): number | undefined {
  const asked = first?.exchanges[0]?.ts;
  return first && asked ? Date.parse(asked) - Date.parse(first.startedAt) : undefined;
}

/** Returns what ends the watch. */
export function watchForHang({ spec, evidence, link, stopSwitch, index }: TurnContext): () => void {
  const { idleTimeoutMs } = spec.limits;
  if (idleTimeoutMs === undefined) return () => undefined;
  const hang = timeLimitStop(
    `In turn ${index} the agent neither sent a request nor yielded for over ${formatDuration(idleTimeoutMs)}.`,
  );
  let seen = -1;
  let disarm = (): void => undefined;
  const poll = setInterval(() => {
    const exchanges = evidence.summary.turns[index]?.exchanges ?? [];
    const startUp = startUpMs(evidence.summary);
    // After a fault, the agent may back off for as long as it likes.
    const mayWait = !link.exchanger.isQuiet || exchanges.at(-1)?.origin === "fault";
    if (!mayWait && exchanges.length === seen) return;
    disarm();
    seen = mayWait || startUp === undefined ? -1 : exchanges.length;
    if (seen >= 0)
      disarm = stopSwitch.stopAfter(idleTimeoutMs + STARTS_ALLOWED * (startUp ?? 0), hang);
  }, POLL_MS);
  return () => {
    clearInterval(poll);
    disarm();
  };
}
