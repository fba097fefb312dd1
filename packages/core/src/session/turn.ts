import { formatDuration } from "@dhelix-e2e/base/input/duration";
import type { Snapshots } from "@dhelix-e2e/sandbox/workspace/snapshots";
import type { AgentDriver, TurnEnding } from "../domain/agent.ts";
import { UNSTRUCK_FAULTS } from "../domain/check-result.ts";
import type { Limits } from "../domain/limits.ts";
import { faultPositions } from "../domain/replay-fields.ts";
import { SessionStop, type StopSwitch, timeLimitStop } from "../domain/stop.ts";
import type { Turn } from "../domain/suite.ts";
import { wasCutShort } from "../domain/user-actions.ts";
import { type AgentLink, exchangeLimitStop } from "./agent-link.ts";
import { blameForLimit, stopForCause, stopForLastError, stopForNoRequest } from "./blame.ts";
import type { Evidence } from "./evidence/evidence.ts";
import { lastChanges } from "./evidence/file-changes.ts";
import { allowedError, isSimulated, requireNothingToReport } from "./turn-ending.ts";
import { actAsUser } from "./user.ts";

export interface TurnContext {
  link: AgentLink;
  driver: AgentDriver;
  limits: Limits;
  evidence: Evidence;
  snapshots: Snapshots;
  stopSwitch: StopSwitch;
  signal: AbortSignal;
}

/** Throws unless a turn that the agent ended by itself really completed. Returns the error that it was allowed. */
function requireCompleted(
  context: TurnContext,
  index: number,
  turn: Turn,
  ending: TurnEnding,
): string | undefined {
  const { link, driver, limits } = context;
  const { problem } = ending;
  const notTheAgents = stopForCause(ending, index, context.evidence.summary);
  if (notTheAgents) throw notTheAgents;
  const { requests } = link.observer;
  if (
    requests === 0 &&
    problem === undefined &&
    !turn.local &&
    !context.evidence.summary.start?.agent?.direct
  ) {
    throw stopForNoRequest(ending, index, context.evidence.summary);
  }
  const { summary } = context.evidence;
  const exchanges = summary.turns[index]?.exchanges ?? [];
  const allowed = allowedError(turn, ending, exchanges);
  link.replies.endTurn?.(index, allowed ?? problem);
  const wasStaged = allowed !== undefined && isSimulated(summary);
  const refusal = wasStaged ? undefined : stopForLastError(summary, index);
  if (refusal) throw refusal;
  if (requests >= limits.maxExchanges) throw exchangeLimitStop(index, limits.maxExchanges);
  if (allowed === undefined) {
    if (problem !== undefined) {
      throw new SessionStop("failed", `Turn ${index} did not complete: ${problem}`);
    }
    requireNothingToReport(turn, index, exchanges);
  }
  // An agent may forget a turn that it gave up on.
  const hasPast = context.evidence.summary.turns
    .slice(0, index)
    .filter((earlier) => !wasCutShort(earlier) && earlier.reportedError === undefined)
    .some((earlier) => earlier.exchanges.length > 0);
  if (
    driver.keepsHistory &&
    hasPast &&
    !turn.local &&
    !link.exchanger.conversation.history.sentPast
  ) {
    throw new SessionStop("failed", `Turn ${index} began with none of the conversation so far.`);
  }
  return allowed;
}

/** A fault that never struck has tested nothing, so the session cannot pass. */
function noteUnstruckFaults({ evidence }: TurnContext, index: number, { faults = [] }: Turn): void {
  const origins = evidence.summary.turns[index]?.exchanges.map(({ origin }) => origin) ?? [];
  const planned = new Map(faultPositions(faults)).size;
  const struck = origins.filter((one) => one === "fault").length;
  if (struck >= planned) return;
  const message = `only ${struck} of the ${planned} faults of turn ${index} struck, so recovery was not tested`;
  evidence.emit({
    type: "check",
    turn: null,
    result: { type: UNSTRUCK_FAULTS, verdict: "unverified", message },
  });
}

/** Sends one prompt and waits until the agent yields or the session is stopped. */
export async function playTurn(context: TurnContext, index: number, turn: Turn): Promise<void> {
  const { link, limits, evidence, snapshots, stopSwitch } = context;
  evidence.emit({ type: "turn_start", turn: index, name: turn.name, prompt: turn.prompt });
  link.exchanger.beginTurn(index, turn.prompt, turn.local);
  link.observer.beginTurn(index);

  const tooSlow = timeLimitStop(
    `Turn ${index} ran past its limit of ${formatDuration(limits.turnTimeoutMs)}.`,
  );
  const disarm = stopSwitch.stopAfter(limits.turnTimeoutMs, tooSlow, "turn");
  let ending: TurnEnding | undefined;
  let reportedError: string | undefined;
  try {
    link.replies.beginTurn?.(index, turn.prompt);
    const yielded = async (): Promise<void> => {
      ending = await actAsUser(context, index, turn);
      await link.exchanger.turnSettled();
    };
    await Promise.race([yielded(), stopSwitch.thrown]);
    if (ending && !stopSwitch.reason) {
      reportedError = requireCompleted(context, index, turn, ending);
    }
  } catch (error) {
    stopSwitch.stop(error);
    if (stopSwitch.reason?.verdict === "diverged" && ending?.problem) {
      evidence.emit({
        type: "notice",
        level: "warning",
        message: `The agent's turn ended because ${ending.problem}`,
      });
    }
  }
  disarm();

  if (!stopSwitch.reason) noteUnstruckFaults(context, index, turn);
  if (stopSwitch.reason) {
    // Asked first, since killing the agent ends its requests.
    const silentMs = stopSwitch.reason.details.timeLimit
      ? await link.serviceClock?.silence(limits.turnTimeoutMs, context.signal)
      : undefined;
    await link.close();
    const isUnsettled = silentMs !== undefined && context.signal.aborted;
    stopSwitch.reason = isUnsettled
      ? new SessionStop("cancelled", "Cancelled.")
      : blameForLimit(stopSwitch.reason, evidence.summary, index, silentMs);
    link.resumption?.keepFailure();
  }
  const { history } = link.exchanger.conversation;
  evidence.emit({
    type: "turn_end",
    turn: index,
    reply: link.observer.replyIn(ending),
    problem: stopSwitch.reason?.message,
    reportedError,
    cause: ending?.cause,
    promptsSent: [...history.promptsSent].sort((a, b) => a - b),
    history: history.of(index),
    agentEvents: link.observer.agentEvents,
    screen: link.conversation.screen?.(),
    changes: await lastChanges(snapshots, evidence, index),
    agentCost: link.auditor.endTurn(),
  });
}
