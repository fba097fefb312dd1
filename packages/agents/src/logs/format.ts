import { asObjects, asString, type JsonObject } from "@dhelix-e2e/base";
import type { Excerpt } from "@dhelix-e2e/core";
import type { ToolCallItem, ToolResultItem } from "@dhelix-e2e/fixtures";

export interface LoggedResult extends ToolResultItem {
  /** The file that the call read or was about to change, where the log keeps that apart from the text. */
  file?: Excerpt;
}

export type LogEntry =
  | { kind: "user" | "assistant"; text: string }
  | ToolCallItem
  | LoggedResult
  /** Something that no script can repeat. */
  | { kind: "gap"; what: string };

/** How one agent writes its sessions down. A record may have any shape, so a field of the wrong type reads as empty. */
export interface LogFormat {
  name: string;
  /** Whether only this format has such a record. */
  recognises(record: JsonObject): boolean;
  /** The folder that the agent worked in, if the log says. */
  workspace?(records: readonly JsonObject[], path: string): unknown;
  entriesOf(record: JsonObject): LogEntry[];
}

export const COMPACTION: LogEntry = { kind: "gap", what: "a compaction" };
export const INTERRUPT: LogEntry = { kind: "gap", what: "an interrupt" };
export const SERVICE_ERROR: LogEntry = { kind: "gap", what: "an error of the model's service" };
export const SUBAGENT: LogEntry = { kind: "gap", what: "the work of a sub-agent" };

/** Content is text, or a list of parts of which some have text. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  const texts = asObjects(content).map(({ text }) => asString(text));
  return texts.filter(Boolean).join("\n");
}

export function imagesIn(content: unknown): LogEntry[] {
  const hasImage = asObjects(content).some(({ type }) => asString(type).includes("image"));
  return hasImage ? [{ kind: "gap", what: "an image" }] : [];
}

export const said = (kind: "user" | "assistant", content: unknown): LogEntry[] => [
  { kind, text: textOf(content) },
  ...imagesIn(content),
];

export const called = (id: unknown, name: unknown, given: unknown): LogEntry => ({
  kind: "tool_call",
  id: asString(id),
  name: asString(name),
  arguments: typeof given === "string" ? given : (JSON.stringify(given) ?? ""),
});

export function answered(
  id: unknown,
  content: unknown,
  more: Partial<LoggedResult> = {},
): LogEntry[] {
  const images = imagesIn(content);
  // The text beside an image only describes it.
  const text = images.length > 0 ? "" : textOf(content);
  const failed = images.length > 0 || more.failed;
  return [{ kind: "tool_result", id: asString(id), text, ...more, failed }, ...images];
}

export const flagOf = (value: unknown): boolean | undefined =>
  typeof value === "boolean" ? value : undefined;
