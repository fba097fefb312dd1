import { asObject, asString, pace, parseJson } from "@dhelix-e2e/base";
import { formatDuration } from "@dhelix-e2e/base/input";
import { type FileChange, FolderView, type Snapshots } from "@dhelix-e2e/sandbox/workspace";
import type { TurnEnding } from "../domain/agent.ts";
import { UNSTRUCK_FAULTS } from "../domain/check-result.ts";
import { MCP_CALLS_FILE, type McpCall } from "../domain/mcp.ts";
import { type SessionStop, timeLimitStop } from "../domain/stop.ts";
import { type Turn, unstaged } from "../domain/suite.ts";
import type { AgentLink } from "./agent-link.ts";
import { watchForHang } from "./hang.ts";
import { saidToUser } from "./said-to-user.ts";
import type { Session } from "./session.ts";
import { judgeTurn, type TurnFacts } from "./turn-ending.ts";
import { actAsUser } from "./user.ts";

/** One event with a hundred thousand changes would hold up whatever writes, sends or reads it. */
const CHANGES_PER_EVENT = 1000;

export interface TurnContext extends Session {
  index: number;
  turn: Turn;
  link: AgentLink;
  snapshots: Snapshots;
  /** Hears why a turn stopped the session, before that is logged. */
  onStop(stop: SessionStop): void;
}

/** Resolves when the agent yields, or the session is stopped. */
async function awaitEnding(context: TurnContext): Promise<TurnEnding | undefined> {
  const { index, turn, link, stopSwitch } = context;
  const { turnTimeoutMs } = context.spec.limits;
  const tooSlow = timeLimitStop(
    `Turn ${index} ran past its limit of ${formatDuration(turnTimeoutMs)}.`,
  );
  const disarm = stopSwitch.stopAfter(turnTimeoutMs, tooSlow, "turn");
  const stopWatching = watchForHang(context);
  let ending: TurnEnding | undefined;
  const play = async (): Promise<void> => {
    link.replies.beginTurn?.(index, turn.prompt);
    ending = await actAsUser(context);
    await link.exchanger.turnSettled();
  };
  await Promise.race([play(), stopSwitch.thrown]).catch((error: unknown) => stopSwitch.stop(error));
  disarm();
  stopWatching();
  return ending;
}

async function gatherFacts(
  { spec, link, driver, evidence, stopSwitch, signal, index, turn }: TurnContext,
  ending: TurnEnding = { reply: "" },
): Promise<TurnFacts> {
  const { summary } = evidence;
  const { requests } = link.observer;
  const { maxExchanges, turnTimeoutMs } = spec.limits;
  const isDrill = spec.suite.kind === "drill";
  const hasCases = spec.suite.drill?.cases !== undefined;
  const facts = { index, turn, isDrill, hasCases, summary, ending, requests, maxExchanges };

  const halt = stopSwitch.reason;
  if (halt) {
    // Asked first, since killing the agent ends its requests.
    const silentMs = halt.details.timeLimit
      ? await link.serviceClock?.silence(turnTimeoutMs, signal)
      : undefined;
    await link.close();
    return { ...facts, halt, silentMs, isCancelled: signal.aborted };
  }
  // An agent that never set to work has not left its recording.
  const hasCrashed = ending.problem !== undefined && ending.cause !== "launch";
  const hasBegun = requests > 0 || turn.local || hasCrashed;
  const mayGiveUp = turn.ends === "either" || turn.ends === "in_error";
  const shown = { reply: ending.reply, screen: link.conversation.screen?.() };
  return {
    ...facts,
    ...(hasBegun && link.replies.endTurn?.(index)),
    ownWords: mayGiveUp ? saidToUser(summary, index, shown, turn.ends === "in_error") : undefined,
    sentNoPast: driver.keepsHistory && !link.exchanger.conversation.history.sentPast,
  };
}

/** Takes a snapshot. Returns the last of its changes, having logged any that come before them. */
async function lastChanges({
  snapshots,
  evidence,
  index: turn,
}: TurnContext): Promise<FileChange[]> {
  const changes = await snapshots.take();
  while (changes.length > CHANGES_PER_EVENT) {
    evidence.emit({ type: "files_changed", turn, changes: changes.splice(0, CHANGES_PER_EVENT) });
    await pace();
  }
  return changes;
}

/** The calls that the suite's MCP server has noted since the turn before ended. */
function newMcpCalls({ link, evidence }: TurnContext): McpCall[] {
  const known = evidence.summary.turns.flatMap(({ mcpCalls = [] }) => mcpCalls).length;
  const text = new FolderView(link.sandbox.host.home).readText(MCP_CALLS_FILE) ?? "";
  return text
    .split("\n")
    .slice(known, -1)
    .map((line) => asObject(parseJson(line)))
    .map((call) => ({ tool: asString(call.tool), arguments: asObject(call.arguments) }));
}

/** Sends one prompt, waits until the agent yields or the session is stopped, and logs how the turn ended. */
export async function playTurn(context: TurnContext): Promise<void> {
  const { index, turn, link, evidence, stopSwitch } = context;
  evidence.emit({ type: "turn_start", turn: index, name: turn.name, prompt: turn.prompt });
  link.exchanger.beginTurn(index, turn.prompt, turn.local);
  link.observer.beginTurn(index);

  const ending = await awaitEnding(context);
  const facts = await gatherFacts(context, ending);
  const { name, stop, reportedError, untested } = judgeTurn(facts);
  if (stop) {
    stopSwitch.stop(stop);
    await link.close();
    context.onStop(stop);
  }
  if (name === "diverged" && ending?.problem) {
    evidence.notify("warning", `The agent's turn ended because ${ending.problem}`);
  }
  if (untested) {
    const result = unstaged(context.spec.suite, turn, UNSTRUCK_FAULTS, untested);
    evidence.emit({ type: "check", turn: null, result });
  }
  const { history } = link.exchanger.conversation;
  evidence.emit({
    type: "turn_end",
    turn: index,
    reply: link.observer.replyIn(ending),
    problem: stop?.message,
    reportedError,
    cause: ending?.cause,
    promptsSent: [...history.promptsSent].sort((a, b) => a - b),
    history: history.of(index),
    agentEvents: link.observer.agentEvents,
    reportedUsage: link.observer.reportedUsage,
    screen: link.conversation.screen?.(),
    mcpCalls: context.spec.suite.features?.mcp && newMcpCalls(context),
    changes: await lastChanges(context),
    agentCost: link.auditor.endTurn(),
  });
}

/** After a turn has been graded, lets the agent's background work get as far as it must before the session goes on. */
export async function closeTurn(context: TurnContext, isLast: boolean): Promise<void> {
  const { index: turn, link, stopSwitch } = context;
  link.exchanger.closeTurn();
  if (!stopSwitch.reason) await link.replies.afterTurn?.(turn);
  if (link.observer.background.exists && !isLast && !stopSwitch.reason)
    await link.waits.untilIdle();
}

/** After the last turn that was played, waits for the agent's background work, and logs what it changed. */
export async function finishBackgroundWork(context: TurnContext): Promise<void> {
  const { index: turn, link, evidence } = context;
  if (!link.observer.background.exists) return;
  await link.waits.untilDone();
  const changes = await lastChanges(context);
  if (changes.length > 0) evidence.emit({ type: "files_changed", turn, changes });
}
