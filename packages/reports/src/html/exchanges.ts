import { existsSync } from "node:fs";
import { join } from "node:path";
import { canonicalJson, InputError } from "@dhelix-e2e/base";
import { EVIDENCE_CASSETTE } from "@dhelix-e2e/core/session";
import { Authors, type Item, type ToolSpec, textOf } from "@dhelix-e2e/fixtures";
import { type Cassette, readCassette } from "@dhelix-e2e/fixtures/cassette";
import { changedHunks, describeTool } from "@dhelix-e2e/fixtures/replay";
import type { Fact } from "../content/head.ts";
import { counted, shortened } from "../model/wording.ts";

const MAX_SYSTEM_PROMPT = 200_000;
const MAX_HUNKS = 8;

/** One request to the model. Its parts are positions in the session's table, since most recur in every request. */
export interface SentRequest {
  turn: number;
  index: number;
  /** Such as "gpt-4.1, chat_completion". */
  form: string;
  system: number;
  settings: number;
  /** What the agent added after tool results, such as reminders. */
  remarks?: number;
  tools: number[];
  history: number[];
  /** How many items at the start of the history are as in the request before. */
  kept: number;
  /** What changed since the request before, each with its diff or with none. */
  changes: Fact[];
}

export interface SentRequests {
  parts: Fact[];
  requests: SentRequest[];
}

function describeItem(item: Item): Fact {
  if (item.kind === "tool_call") return [`call of ${item.name}`, shortened(item.arguments)];
  if (item.kind === "attachment") return ["attachment", item.digest];
  if (item.kind !== "tool_result") return [item.kind, shortened(item.text)];
  return [item.failed ? "failed result" : "result", shortened(item.text)];
}

class Parts {
  readonly all: Fact[] = [];
  private readonly positions = new Map<unknown, number>();

  /** A cassette holds each item and tool once, so they are known by identity. */
  add(key: Item | ToolSpec | string, describe: () => Fact): number {
    const position = this.positions.get(key) ?? this.all.push(describe()) - 1;
    this.positions.set(key, position);
    return position;
  }

  textAt(position: number): string {
    return this.all[position]?.[1] ?? "";
  }
}

function changesSince(before: SentRequest, now: SentRequest, parts: Parts): Fact[] {
  const edited = (field: "system" | "settings", label: string): Fact[] => {
    if (before[field] === now[field]) return [];
    const hunks = changedHunks(parts.textAt(before[field]), parts.textAt(now[field]));
    return [[label, hunks.slice(0, MAX_HUNKS).join("\n")]];
  };
  const toolsOnlyIn = (one: SentRequest, other: SentRequest, mark: string): string[] =>
    one.tools
      .filter((tool) => !other.tools.includes(tool))
      .map((tool) => `${mark} ${parts.all[tool]?.[0]}`);
  const tools = [...toolsOnlyIn(before, now, "-"), ...toolsOnlyIn(now, before, "+")];
  const dropped = before.history.length - now.kept;
  const added = now.history.length - now.kept;
  const changes = [
    ...edited("system", "system prompt changed"),
    ...edited("settings", "settings changed"),
  ];
  if (tools.length > 0) changes.push(["tools changed", tools.join("\n")]);
  if (before.remarks !== now.remarks) changes.push(["the agent's own messages changed", ""]);
  if (dropped > 0)
    changes.push([
      `${counted(dropped, "item")} dropped or rewritten from history[${now.kept}] on`,
      "",
    ]);
  if (added > 0) changes.push([`${counted(added, "new item")}`, ""]);
  return changes.length > 0 ? changes : [["the same request again", ""]];
}

export function sentRequests({ exchanges, suite }: Cassette): SentRequests {
  // It numbers the history as replay does.
  const authors = new Authors(suite.prompts);
  const parts = new Parts();
  const requests: SentRequest[] = [];
  for (const { turn, index, wire, request } of exchanges) {
    const system = textOf(request.items, "system");
    const settings = canonicalJson({ ...request.settings, stream: request.stream }, 1);
    const { items, remarks: remarkList } = authors.partsOf(request.items);
    const remarks = remarkList.join("\n");
    const history = items.map((item) =>
      parts.add(item.kind === "user" ? `user ${item.text}` : item, () => describeItem(item)),
    );
    // A request without tools, such as one for a title, is no step of the conversation that has them.
    const before = requests.findLast(({ tools }) => tools.length > 0 === request.tools.length > 0);
    const firstNew = history.findIndex((part, at) => part !== before?.history[at]);
    const sent: SentRequest = {
      turn,
      index,
      form: `${request.model}, ${wire}`,
      system: parts.add(system, () => ["System prompt", shortened(system, MAX_SYSTEM_PROMPT)]),
      settings: parts.add(settings, () => ["Settings", shortened(settings)]),
      remarks: remarks
        ? parts.add(`remarks ${remarks}`, () => ["The agent's own messages", shortened(remarks)])
        : undefined,
      tools: request.tools.map((tool) =>
        parts.add(tool, () => [tool.name, shortened(describeTool(tool))]),
      ),
      history,
      kept: firstNew < 0 ? history.length : firstNew,
      changes: [],
    };
    if (before) sent.changes = changesSince(before, sent, parts);
    requests.push(sent);
  }
  return { parts: parts.all, requests };
}

/** Null until the session has ended, and where its evidence is on another machine or damaged. */
export function readSentRequests(evidenceDir: string | null): SentRequests | null {
  const path = evidenceDir && join(evidenceDir, EVIDENCE_CASSETTE);
  if (!path || !existsSync(path)) return null;
  try {
    return sentRequests(readCassette(path));
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
}
