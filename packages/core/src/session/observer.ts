import { mapStrings } from "@dhelix-e2e/base";
import {
  type BackgroundReader,
  isTurnsOwn,
  layoutChange,
  type ModelRequest,
  NO_LAYOUT,
  type ToolResultItem,
  textOf,
  toolCallsOf,
} from "@dhelix-e2e/fixtures";
import type { Exchange, Generation } from "@dhelix-e2e/fixtures/gateway";
import { isTransient } from "@dhelix-e2e/fixtures/wire";
import type { AgentDriver, AgentEvent, ReportedUsage, TurnEnding } from "../domain/agent.ts";
import type { ExchangeRecord, ToolCallRecord } from "../domain/events.ts";
import { actionsOf } from "../domain/tools.ts";
import { BackgroundWork } from "./background.ts";
import type { Evidence } from "./evidence/evidence.ts";

const MAX_AGENT_EVENTS = 2000;
const MAX_TEXT_LENGTH = 16_384;

interface AwaitedCall {
  call: ToolCallRecord;
  /** How many calls before it had its id, in the history or in its reply. Some services use an id again. */
  namesakes: number;
}

function resultOf(
  { call, namesakes }: AwaitedCall,
  { items }: ModelRequest,
): ToolResultItem | undefined {
  const sentCalls = toolCallsOf(items);
  // Some agents put ids of their own on the model's calls.
  const sent =
    sentCalls.filter(({ id }) => id === call.id)[namesakes] ??
    sentCalls.findLast(
      ({ name, arguments: args }) => name === call.name && args === call.arguments,
    );
  if (!sent && namesakes > 0) return undefined;
  const { id } = sent ?? call;
  const at = sent ? items.lastIndexOf(sent) : 0;
  // Calls that stand together under one id are answered in their order.
  const stepStart = items.slice(0, at).findLastIndex(({ kind }) => kind === "tool_result") + 1;
  const twins = toolCallsOf(items.slice(stepStart, at)).filter((one) => one.id === id).length;
  const results = items
    .slice(at)
    .filter((item): item is ToolResultItem => item.kind === "tool_result" && item.id === id);
  return results[twins] ?? results[0];
}

/** Turns what crosses the gateway, and what the agent says of itself, into events. */
export class Observer {
  /** Of the current turn. */
  readonly agentEvents: AgentEvent[] = [];
  reportedUsage: ReportedUsage | undefined;
  readonly background: BackgroundWork;
  /** The requests that count against the current turn. */
  requests = 0;
  private serviceFaults = 0;
  private turn = -1;
  private loggedLayout = NO_LAYOUT;
  private readonly requestCounts = new Map<string, number>();
  private readonly outcomes = new Map<string, boolean>();
  /** The ids of the results that bore the wire's error flag. */
  private readonly flagged = new Set<string>();
  private readonly awaitingResult: AwaitedCall[] = [];
  /** Calls from replies that failed, each with the length of the history before it. Some agents run them anyway. */
  private readonly callsOfFailedReplies: (AwaitedCall & { historyLength: number })[] = [];

  constructor(
    private readonly evidence: Evidence,
    private readonly driver: AgentDriver,
    private readonly workspace: string,
    reader: BackgroundReader,
  ) {
    this.background = new BackgroundWork(evidence, reader);
  }

  beginTurn(turn: number): void {
    this.turn = turn;
    this.agentEvents.length = 0;
    this.reportedUsage = undefined;
    this.requests = 0;
    this.serviceFaults = 0;
  }

  agentEvent(event: AgentEvent): void {
    if (event.type === "usage") {
      this.reportedUsage = { ...this.reportedUsage, ...event.usage };
      return;
    }
    if (this.evidence.summary.start?.agent?.direct) this.logReportedTool(event);
    this.background.agentEvent(event);
    if (event.type === "tool_end") this.outcomes.set(event.id, event.failed);
    const last = this.agentEvents.at(-1);
    if (event.type === "text" && last?.type === "text") {
      last.text += event.text.slice(0, Math.max(0, MAX_TEXT_LENGTH - last.text.length));
    } else if (this.agentEvents.length < MAX_AGENT_EVENTS || event.type === "turn_end") {
      this.agentEvents.push(mapStrings(event, (text) => text.slice(0, MAX_TEXT_LENGTH)));
    }
  }

  toolFailed(result: ToolResultItem): boolean {
    if (result.failed) this.flagged.add(result.id);
    else this.flagged.delete(result.id);
    return this.driver.tools.failed(result, this.outcomes.get(result.id));
  }

  /** What the user was told in the current turn. */
  replyIn(ending: TurnEnding | undefined): string {
    const { repliesThroughModel, banner } = this.driver;
    if (!ending) return "";
    if (!repliesThroughModel) {
      const lines = ending.reply.split("\n").filter((line) => !banner?.includes(line.trim()));
      return banner ? lines.join("\n").trim() : ending.reply;
    }
    const exchanges = this.evidence.summary.turns.at(-1)?.exchanges ?? [];
    return exchanges.findLast((one) => isTurnsOwn(one) && one.text !== "")?.text ?? "";
  }

  /** Returns how many requests its turn has made. Upkeep has a count of its own. */
  request(generation: Generation): number {
    const { turn, purpose, followsUp } = generation;
    if (purpose === "upkeep") return this.count(`upkeep in ${turn}`, 1);
    if (turn >= this.turn && followsUp === undefined) this.requests++;
    this.announceCallsRunAnyway(generation.request);
    this.announceResults(generation.request);
    this.background.request(generation);
    return this.count(`${turn}`, 1);
  }

  exchange(exchange: Exchange): ExchangeRecord {
    const { turn, index, reply, subagent } = exchange;
    const countsInTurn = turn === this.turn && exchange.purpose !== "upkeep";
    const record: ExchangeRecord = {
      turn,
      index,
      wire: exchange.wire,
      transport: exchange.transport,
      continued: exchange.continued,
      origin: exchange.origin,
      side: exchange.side,
      purpose: exchange.purpose,
      subagent,
      followsUp: exchange.followsUp,
      history: exchange.history,
      layout: layoutChange(this.loggedLayout, exchange.layout),
      status: exchange.response.status,
      finish: reply.finish,
      text: textOf(reply.items, "assistant"),
      error: reply.error,
      failure: exchange.failure,
      usage: reply.usage,
      durationMs: exchange.durationMs,
    };
    this.evidence.emit({ type: "exchange", ...record });
    this.loggedLayout = exchange.layout;
    if (countsInTurn) this.forgiveServiceFaults(record);
    this.background.exchange(exchange);
    // What an agent does for its own upkeep is no part of the turn's work.
    for (const item of exchange.purpose ? [] : toolCallsOf(reply.items)) {
      if (this.driver.tools.endsTurn?.(item)) continue;
      const actions = actionsOf(item, this.driver.tools, this.workspace);
      const { id, name, arguments: args } = item;
      const call = { turn, exchange: index, id, name, arguments: args, actions, subagent };
      const history = exchange.request.items;
      const before = history.concat(reply.items.slice(0, reply.items.indexOf(item)));
      const namesakes = before.filter((one) => one.kind === "tool_call" && one.id === id).length;
      if (reply.error === undefined) this.announce({ call, namesakes });
      else this.callsOfFailedReplies.push({ call, namesakes, historyLength: history.length });
    }
    return record;
  }

  private count(account: string, requests: number): number {
    const count = (this.requestCounts.get(account) ?? 0) + requests;
    this.requestCounts.set(account, count);
    return count;
  }

  /** Requests that met a passing fault of the service count against no limit, once it answers again. */
  private forgiveServiceFaults({ turn, origin, failure, followsUp }: ExchangeRecord): void {
    if (origin === "fault" || followsUp !== undefined) return;
    if (isTransient(failure)) this.serviceFaults++;
    if (failure !== undefined) return;
    this.count(`${turn}`, -this.serviceFaults);
    this.requests -= this.serviceFaults;
    this.serviceFaults = 0;
  }

  private announceCallsRunAnyway({ items }: ModelRequest): void {
    for (const { call, namesakes, historyLength } of this.callsOfFailedReplies.splice(0)) {
      const ran = items
        .slice(historyLength)
        .some((item) => item.kind === "tool_result" && item.id === call.id);
      if (ran) this.announce({ call, namesakes });
    }
  }

  private announceResults(request: ModelRequest): void {
    for (const awaited of this.awaitingResult.splice(0)) {
      const { call } = awaited;
      const result = resultOf(awaited, request);
      if (!result) {
        this.awaitingResult.push(awaited);
        continue;
      }
      const { turn, id, name } = call;
      const item = { kind: "tool_call", id, name, arguments: call.arguments } as const;
      const running = this.background.begins(item, result) || undefined;
      const failed = running ?? result.failed ?? false;
      const flagged = this.flagged.has(result.id) || undefined;
      const { text } = result;
      this.evidence.emit({ type: "tool_result", turn, id, failed, text, running, flagged });
    }
  }

  private announce(awaited: AwaitedCall): void {
    this.awaitingResult.push(awaited);
    this.evidence.emit({ type: "tool_call", ...awaited.call });
  }

  /** The tools of an agent that bypasses the gateway are known only from its own events. */
  private logReportedTool(event: AgentEvent): void {
    const { turn } = this;
    if (event.type === "tool_end") {
      const { id, failed, output: text = "" } = event;
      this.evidence.emit({ type: "tool_result", turn, id, failed, text });
    }
    if (event.type !== "tool_start") return;
    const call = { id: event.id, name: event.name, arguments: event.arguments ?? "{}" };
    const actions = actionsOf({ kind: "tool_call", ...call }, this.driver.tools, this.workspace);
    const exchange = this.evidence.summary.turns[turn]?.toolUses.length ?? 0;
    this.evidence.emit({ type: "tool_call", turn, exchange, ...call, actions });
  }
}
