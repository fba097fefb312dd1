// The one diff of two requests, which pages draw and the terminal prints. The viewer shares this file.
import { sharedStart } from "@dhelix-e2e/base";
import { diffArrays } from "diff";
import { counted } from "../model/wording.ts";

/** Past this many edits, all that lies between the first and the last counts as changed. */
const MAX_EDITS = 2000;

/** An item of the history, a tool or the settings. */
export interface RequestPart {
  label: string;
  text: string;
  /** Parts with the same one are versions of each other, such as a call's result before and after it was cut short. */
  identity?: string;
}

export interface ExchangePlace {
  turn: number;
  index: number;
}

/** One request to the model. Its parts are positions in the session's table, since most recur in every request. */
export interface SentRequest extends ExchangePlace {
  /** Such as "gpt-4.1, chat_completion". */
  form: string;
  /** What it is, if it is no step of the conversation proper. Such as "sub-agent". */
  aside?: string;
  /** The position of the request that it follows in its thread. */
  follows?: number;
  settings: number;
  tools: number[];
  /** In the order sent. A message that holds nothing has a part too. */
  items: number[];
  /** The name of the list of messages, and how many items each has. The items before those are the system prompt. */
  field: string;
  sizes: number[];
  /** The item at which a replay diverged, and what the divergence calls it. */
  cited?: { at: number; name: string };
  /** What the model wrote when it was asked to sum up the history that this request cuts. */
  summary?: ExchangePlace & { text: string };
  reply: string;
}

export interface SentRequests {
  parts: RequestPart[];
  requests: SentRequest[];
}

export type Fate = "stayed" | "edited" | "left" | "came";

export interface PartChange {
  fate: Fate;
  part: RequestPart;
  /** Such as `messages[3]`. For a part that left, it is in the request before. */
  place: string;
  /** The earlier version of a part that was edited. */
  was?: RequestPart;
}

export type RequestDiff = Record<"settings" | "tools" | "items", PartChange[]>;

/** A position in each of two lists. What only one of them holds has only one. */
type Pairing = [before: number | undefined, now: number | undefined];

function align<T>(before: readonly T[], now: readonly T[]): Pairing[] {
  const start = sharedStart(before, now);
  const oldRest = before.slice(start);
  const newRest = now.slice(start);
  const end = sharedStart(oldRest.toReversed(), newRest.toReversed());
  const gone = oldRest.slice(0, oldRest.length - end);
  const come = newRest.slice(0, newRest.length - end);
  const middle = diffArrays(gone, come, { maxEditLength: MAX_EDITS }) ?? [
    { count: gone.length, removed: true, added: false },
    { count: come.length, removed: false, added: true },
  ];
  const same = (count: number) => ({ count, added: false, removed: false });
  let oldAt = 0;
  let newAt = 0;
  return [same(start), ...middle, same(end)].flatMap(({ count, added, removed }) =>
    Array.from(
      { length: count },
      (): Pairing => [added ? undefined : oldAt++, removed ? undefined : newAt++],
    ),
  );
}

/** Where each item stands, as findings cite it. */
export function placesOf({ items, field, sizes }: SentRequest): string[] {
  const inMessages = sizes.flatMap((size, at) => Array<string>(size).fill(`${field}[${at}]`));
  return [...Array<string>(items.length - inMessages.length).fill(""), ...inMessages];
}

interface Listed {
  positions: readonly number[];
  places?: readonly string[];
}

function diffParts(parts: readonly RequestPart[], before: Listed, now: Listed): PartChange[] {
  const keysOf = ({ positions }: Listed) => positions.map((at) => parts[at]?.identity ?? at);
  const entry = ({ positions, places }: Listed, at: number | undefined) => {
    const part = parts[positions[at ?? -1] ?? -1];
    return part && { part, place: places?.[at ?? -1] ?? "" };
  };
  return align(keysOf(before), keysOf(now)).flatMap(([oldAt, newAt]): PartChange[] => {
    const was = entry(before, oldAt);
    const is = entry(now, newAt);
    if (!is) return was ? [{ fate: "left", ...was }] : [];
    if (!was) return [{ fate: "came", ...is }];
    if (was.part === is.part) return [{ fate: "stayed", ...is }];
    return [{ fate: "edited", ...is, was: was.part }];
  });
}

export const requestBefore = (sent: SentRequests, { follows }: SentRequest) =>
  sent.requests[follows ?? -1];

/** A request that follows none is set beside itself. */
export function diffRequest(sent: SentRequests, now: SentRequest): RequestDiff {
  const before = requestBefore(sent, now) ?? now;
  const diff = (listed: (request: SentRequest) => Listed): PartChange[] =>
    diffParts(sent.parts, listed(before), listed(now));
  return {
    settings: diff(({ settings }) => ({ positions: [settings] })),
    tools: diff(({ tools }) => ({ positions: tools })),
    items: diff((request) => ({ positions: request.items, places: placesOf(request) })),
  };
}

export const hasChanged = ({ fate }: PartChange): boolean => fate !== "stayed";

/** Such as "4 items left, 2 came". */
export function describeDiff({ settings, tools, items }: RequestDiff): string {
  const isPrompt = ({ fate, part }: PartChange): boolean =>
    fate === "edited" && part.label === "system";
  const counts = (["left", "edited", "came"] as const)
    .map((fate) => ({ fate, count: items.filter((one) => one.fate === fate && !isPrompt(one)) }))
    .filter(({ count }) => count.length > 0)
    .map(
      ({ fate, count: { length } }, at) => `${at > 0 ? length : counted(length, "item")} ${fate}`,
    );
  const changes = [
    ...counts,
    items.some(isPrompt) && "system prompt changed",
    tools.some(hasChanged) && "tools changed",
    settings.some(hasChanged) && "settings changed",
  ];
  return changes.filter(Boolean).join(", ") || "the same request again";
}

export interface LineChange {
  fate: Exclude<Fate, "edited">;
  text: string;
}

/** Every line of an edited part. */
export function diffLines(before: string, now: string): LineChange[] {
  const oldLines = before.split("\n");
  const newLines = now.split("\n");
  return align(oldLines, newLines).map(([oldAt, newAt]) => {
    if (newAt === undefined) return { fate: "left", text: oldLines[oldAt ?? -1] ?? "" };
    return { fate: oldAt === undefined ? "came" : "stayed", text: newLines[newAt] ?? "" };
  });
}

/** Where a problem showed. Without an exchange, it is about the last step of that turn, or of all. */
export interface ProblemPlace {
  turn?: number;
  exchange?: number;
}

export function requestAt(
  { requests }: SentRequests,
  place: ProblemPlace,
): SentRequest | undefined {
  const { turn = Number.POSITIVE_INFINITY, exchange } = place;
  return exchange === undefined
    ? requests.findLast((one) => one.turn <= turn && !one.aside)
    : requests.find((one) => one.turn === turn && one.index === exchange);
}

export const nameExchange = ({ turn, index }: ExchangePlace): string =>
  `turn ${turn}, exchange ${index}`;
