/** Ends a turn in which the agent has gone quiet, long before the turn's own time limit would. */
import { formatDuration } from "@dhelix-e2e/base/input";
import { isAtWork, processesBelow } from "@dhelix-e2e/sandbox";
import { timeLimitStop } from "../domain/stop.ts";
import type { SessionSummary } from "../domain/summary.ts";
import type { TurnContext } from "./turn.ts";

const POLL_MS = 500;
/** A slow agent, or a busy machine, shows in how long the agent took to start. */
const STARTS_ALLOWED = 2;
/** An agent that computes may only be slow, or short of a processor. One that spins is still ended. */
const WEIGHT_AT_WORK = 0.25;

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
  let seen = 0;
  // Looks are counted, and not time, so that a busy or paused machine makes the wait longer and never shorter.
  let idleLooks = 0;
  let isWatching = true;
  async function look(limitMs: number): Promise<void> {
    const exchanges = evidence.summary.turns[index]?.exchanges ?? [];
    const startUp = startUpMs(evidence.summary);
    // After a fault, the agent may back off for as long as it likes.
    const mayWait = !link.exchanger.isQuiet || exchanges.at(-1)?.origin === "fault";
    if (mayWait || startUp === undefined || exchanges.length !== seen) {
      seen = exchanges.length;
      idleLooks = 0;
      return;
    }
    const processes = await processesBelow(link.sandbox.leaders());
    if (!isWatching) return;
    idleLooks += processes.some(({ pid }) => isAtWork(pid)) ? WEIGHT_AT_WORK : 1;
    if (idleLooks * POLL_MS > limitMs + STARTS_ALLOWED * startUp) stopSwitch.stop(hang);
  }
  const poll = setInterval(
    () => look(idleTimeoutMs).catch((error) => stopSwitch.stop(error)),
    POLL_MS,
  );
  return () => {
    isWatching = false;
    clearInterval(poll);
  };
}
