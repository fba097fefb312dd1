// A session's requests as they were sent: the items from its cassette, and their messages and threads from its log.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { canonicalJson, InputError, remembered, sum } from "@dhelix-e2e/base";
import type { SessionSummary, TurnRecord } from "@dhelix-e2e/core";
import { EVIDENCE_CASSETTE } from "@dhelix-e2e/core/session";
import {
  Authors,
  changedLayout,
  type Item,
  type Layout,
  NO_LAYOUT,
  readShape,
  type ToolSpec,
} from "@dhelix-e2e/fixtures";
import { type Cassette, readCassette } from "@dhelix-e2e/fixtures/cassette";
import { describeTool } from "@dhelix-e2e/fixtures/replay";
import { shortened } from "../model/wording.ts";
import type { RequestPart, SentRequest, SentRequests } from "./diff.ts";

/** For a system prompt or a tool, in which a change may be anywhere. */
const MAX_INSTRUCTIONS = 200_000;

type Logged = TurnRecord["exchanges"][number];

function partOfItem(item: Item): RequestPart {
  if (item.kind === "attachment") return { label: "attachment", text: item.digest };
  if (item.kind === "tool_call") {
    return { label: `call of ${item.name}`, text: item.arguments, identity: `call ${item.id}` };
  }
  if (item.kind !== "tool_result") return { label: item.kind, text: item.text };
  const label = item.failed ? "failed result" : "result";
  return { label, text: item.text, identity: `result ${item.id}` };
}

/** Holds each part once. */
class Parts {
  readonly all: RequestPart[] = [];
  private readonly positions = new Map<string, number>();

  readonly item = remembered((item: Item): number =>
    item.kind === "system"
      ? this.add({ ...partOfItem(item), identity: "system" }, MAX_INSTRUCTIONS)
      : this.add(partOfItem(item)),
  );

  readonly tool = remembered((tool: ToolSpec): number => {
    const part = { label: tool.name, text: describeTool(tool), identity: `tool ${tool.name}` };
    return this.add(part, MAX_INSTRUCTIONS);
  });

  add(part: RequestPart, limit?: number): number {
    const key = JSON.stringify(part);
    const known = this.positions.get(key);
    if (known !== undefined) return known;
    this.positions.set(key, this.all.length);
    return this.all.push({ ...part, text: shortened(part.text, limit) }) - 1;
  }
}

function layoutsOf(logged: readonly Logged[]): Map<Logged, Layout> {
  const layouts = new Map<Logged, Layout>();
  let latest = NO_LAYOUT;
  for (const exchange of logged.toSorted((a, b) => (a.seq ?? 0) - (b.seq ?? 0))) {
    if (!exchange.layout) continue;
    latest = changedLayout(latest, exchange.layout);
    layouts.set(exchange, latest);
  }
  return layouts;
}

/** An item, or the role of a message that holds none. */
type Slot = Item | string;

/** The first logs have no layouts, and no log has that of a request that diverged. Each item is then numbered by itself. */
function arrange(items: readonly Item[], layout: Layout | undefined) {
  const messages = layout?.messages.map(readShape) ?? [];
  let at = items.length - sum(messages.map((message) => message.items));
  if (!layout || at < 0) return { field: "items", sizes: items.map(() => 1), slots: items };
  const slots: Slot[] = items.slice(0, at);
  for (const message of messages) {
    slots.push(...(message.items === 0 ? [message.role] : items.slice(at, at + message.items)));
    at += message.items;
  }
  return { field: layout.field, sizes: messages.map((one) => Math.max(1, one.items)), slots };
}

/** A replay numbers a history that leaves out the context, and in which neighbouring user messages are one. */
function citedSlot(slots: readonly Slot[], name: string, prompts: readonly string[]) {
  const number = Number(/^history\[(\d+)\]$/.exec(name)?.[1] ?? Number.NaN);
  const authors = new Authors(prompts);
  const items: Item[] = [];
  const at = slots.findIndex((slot) => {
    if (typeof slot !== "string") items.push(slot);
    return authors.partsOf(items).items.length > number;
  });
  return at < 0 ? undefined : { at, name };
}

function asideOf(exchange: Logged | undefined): string | undefined {
  if (exchange?.side) return exchange.purpose ?? "side request";
  return exchange?.subagent === undefined ? undefined : "sub-agent";
}

/** The reply that stands in place of what left. If the agent threw it away, it is the one that was asked for last. */
function summaryFor({ history }: Logged, earlier: readonly Logged[]): SentRequest["summary"] {
  if (!history?.left) return undefined;
  const sinceLastStep = earlier.slice(earlier.findLastIndex((one) => !asideOf(one)) + 1);
  const { summary } = history;
  const found = summary
    ? earlier.find(({ turn, index }) => turn === summary.turn && index === summary.index)
    : sinceLastStep.findLast(({ side, purpose, text }) => side && purpose !== "upkeep" && text);
  return found && { turn: found.turn, index: found.index, text: shortened(found.text) };
}

export function sentRequests(cassette: Cassette, { turns, end }: SessionSummary): SentRequests {
  const layouts = layoutsOf(turns.flatMap(({ exchanges }) => exchanges));
  const parts = new Parts();
  const earlier: Logged[] = [];
  const latestOfThread = new Map<string | undefined, number>();
  const requests = cassette.exchanges.map(({ turn, index, wire, request }, at): SentRequest => {
    const logged = turns[turn]?.exchanges.find((one) => one.index === index);
    const { field, sizes, slots } = arrange(request.items, logged && layouts.get(logged));
    const settings = canonicalJson({ ...request.settings, stream: request.stream }, 1);
    const sent: SentRequest = {
      turn,
      index,
      form: `${request.model}, ${wire}`,
      aside: asideOf(logged),
      settings: parts.add({ label: "settings", text: settings, identity: "settings" }),
      tools: request.tools.map(parts.tool),
      items: slots.map((slot) =>
        typeof slot === "string" ? parts.add({ label: slot, text: "" }) : parts.item(slot),
      ),
      field,
      sizes,
      summary: logged && summaryFor(logged, earlier),
      reply: shortened(logged?.error ?? logged?.text ?? ""),
    };
    if (end?.divergence?.turn === turn && end.divergence.exchange === index) {
      sent.cited = citedSlot(slots, end.divergence.field, cassette.suite.prompts);
    }
    if (!logged?.side) {
      sent.follows = latestOfThread.get(logged?.subagent);
      latestOfThread.set(logged?.subagent, at);
    }
    if (logged) earlier.push(logged);
    return sent;
  });
  return { parts: parts.all, requests };
}

/** Null until the session has ended, and where its evidence is on another machine or damaged. */
export function readSentRequests(summary: SessionSummary): SentRequests | null {
  const path = summary.start && join(summary.start.dir, EVIDENCE_CASSETTE);
  if (!path || !existsSync(path)) return null;
  try {
    return sentRequests(readCassette(path), summary);
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
}
