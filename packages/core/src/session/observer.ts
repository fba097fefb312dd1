import { mapStrings } from "@dhelix-e2e/base/json";
import { type ModelRequest, type ToolResultItem, textOf, toolCallsOf } from "@dhelix-e2e/fixtures/conversation";
import type { Exchange, Generation } from "@dhelix-e2e/fixtures/gateway/source";
import { failedOnWire } from "@dhelix-e2e/fixtures/wire/tool-outcome";
import type { AgentDriver, AgentEvent } from "../domain/agent.ts";
import type { ExchangeRecord, ToolCallRecord } from "../domain/events.ts";
import { actionsOf } from "../domain/tools.ts";
import type { Evidence } from "./evidence/evidence.ts";

const MAX_AGENT_EVENTS = 2000;
const MAX_TEXT_LENGTH = 16_384;

const squeezed = (text: string): string => text.replace(/\s+/g, " ").trim();

/** The turns whose prompts a request holds. A prompt that was typed twice must be there twice. */
function promptsIn({ items }: ModelRequest, prompts: readonly string[]): number[] {
  const said = squeezed(`${textOf(items, "user")}\n${textOf(items, "system")}`);
  const copies = new Map([...new Set(prompts)].map((prompt) => [prompt, said.split(prompt).length - 1]));
  return prompts.flatMap((prompt, turn) =>
    prompts.slice(turn).filter((later) => later === prompt).length <= (copies.get(prompt) ?? 0) ? [turn] : [],
  );
}

/** Turns what crosses the gateway, and what the agent says of itself, into events. */
export class Observer {
  /** Of the current turn. */
  readonly agentEvents: AgentEvent[] = [];
  readonly promptsSent = new Set<number>();
  requests = 0;
  /** Whether the model was sent anything from earlier turns, if only what compaction left of them. */
  sentPast = false;

  private readonly prompts: string[] = [];
  private readonly outcomes = new Map<string, boolean>();
  private awaitingResult: ToolCallRecord[] = [];
  /** Calls from replies that failed, each with the length of the history before it. Some agents run them anyway. */
  private readonly doubtful: { call: ToolCallRecord; after: number }[] = [];
  private usesTools = false;

  constructor(
    private readonly evidence: Evidence,
    private readonly driver: AgentDriver,
    private readonly workspace: string,
  ) {}

  beginTurn(prompt: string): void {
    this.prompts.push(squeezed(prompt));
    this.agentEvents.length = 0;
    this.promptsSent.clear();
    this.requests = 0;
    this.sentPast = false;
  }

  agentEvent(event: AgentEvent): void {
    if (this.evidence.summary.start?.agent?.direct) this.takeOnTrust(event);
    if (event.type === "tool_end") this.outcomes.set(event.id, event.failed);
    const last = this.agentEvents.at(-1);
    if (event.type === "text" && last?.type === "text")
      last.text += event.text.slice(0, Math.max(0, MAX_TEXT_LENGTH - last.text.length));
    else if (this.agentEvents.length < MAX_AGENT_EVENTS || event.type === "turn_end")
      this.agentEvents.push(mapStrings(event, (text) => text.slice(0, MAX_TEXT_LENGTH)));
  }

  toolFailed(result: ToolResultItem): boolean {
    // Some agents call a command successful whatever its exit code, which then shows only in the text.
    return this.driver.tools.failed?.(result) ?? this.outcomes.get(result.id) ?? failedOnWire(result);
  }

  request({ request }: Generation): void {
    this.requests++;
    this.usesTools ||= request.tools.length > 0;
    const held = this.promptsSent.size < this.prompts.length ? promptsIn(request, this.prompts) : [];
    if (!this.isSide(request)) for (const turn of held) this.promptsSent.add(turn);
    const opensWithPast = this.requests === 1 && request.items.filter(({ kind }) => kind !== "system").length > 1;
    this.sentPast ||= opensWithPast || held.some((turn) => turn < this.prompts.length - 1);
    for (const { call, after } of this.doubtful.splice(0)) {
      const ran = request.items.slice(after).some((item) => item.kind === "tool_result" && item.id === call.id);
      if (ran) this.announce(call);
    }
    const sentCalls = toolCallsOf(request.items);
    this.awaitingResult = this.awaitingResult.filter((call) => {
      // Some agents put ids of their own on the model's calls.
      const sent =
        sentCalls.findLast(({ id }) => id === call.id) ??
        sentCalls.findLast(({ name, arguments: args }) => name === call.name && args === call.arguments);
      const after = sent ? request.items.slice(request.items.lastIndexOf(sent)) : request.items;
      const result = after.find((item) => item.kind === "tool_result" && item.id === (sent ?? call).id);
      if (result?.kind !== "tool_result") return true;
      this.evidence.emit({
        type: "tool_result",
        turn: call.turn,
        id: call.id,
        failed: result.failed ?? false,
        text: result.text,
      });
      return false;
    });
  }

  exchange({
    turn,
    index,
    wire,
    transport,
    continued,
    origin,
    request,
    response,
    reply,
    durationMs,
  }: Exchange): ExchangeRecord {
    const { finish, error, usage } = reply;
    const side = this.isSide(request);
    const head = { turn, index, wire, transport, continued, origin, side, status: response.status };
    const seen = { ...head, finish, text: textOf(reply.items, "assistant"), error, usage, durationMs };
    this.evidence.emit({ type: "exchange", ...seen });
    for (const call of toolCallsOf(reply.items)) {
      const actions = actionsOf(call, this.driver.tools, this.workspace);
      const record = { turn, exchange: index, id: call.id, name: call.name, arguments: call.arguments, actions };
      if (error === undefined) this.announce(record);
      else this.doubtful.push({ call: record, after: request.items.length });
    }
    return seen;
  }

  /** A call for a title or a summary. */
  private isSide({ tools }: ModelRequest): boolean {
    return this.usesTools && tools.length === 0;
  }

  private announce(call: ToolCallRecord): void {
    this.awaitingResult.push(call);
    this.evidence.emit({ type: "tool_call", ...call });
  }

  /** The tools of an agent that bypasses the gateway are known only from its own events. */
  private takeOnTrust(event: AgentEvent): void {
    const turn = this.prompts.length - 1;
    if (event.type === "tool_end") {
      this.evidence.emit({ type: "tool_result", turn, id: event.id, failed: event.failed, text: event.output ?? "" });
    }
    if (event.type !== "tool_start") return;
    const call = { id: event.id, name: event.name, arguments: event.arguments ?? "{}" };
    const actions = actionsOf({ kind: "tool_call", ...call }, this.driver.tools, this.workspace);
    this.evidence.emit({
      type: "tool_call",
      turn,
      exchange: this.evidence.summary.turns[turn]?.toolUses.length ?? 0,
      ...call,
      actions,
    });
  }
}
