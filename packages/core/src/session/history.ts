/** Follows whether each turn sends the model the earlier prompts, replies and tool results, or a summary of them. */
import { type Item, type TextItem, textOf, toolCallsOf } from "@dhelix-e2e/fixtures/conversation";
import type { Exchange } from "@dhelix-e2e/fixtures/gateway/source";
import type { HistorySeen, LostHistory } from "../domain/history.ts";
import type { SessionSummary } from "../domain/summary.ts";

const EXCERPT_LENGTH = 60;
const MIN_SUMMARY_LINE = 20;
const MIN_SHARED_WORDS = 3;
/** Takes "[Summary of earlier turns]" and "The history was compacted"; leaves "Today is Monday". */
const ANNOUNCES_SUMMARY = /summar|compact/i;

/** A note that only announces a summary shares these with any conversation. */
const COMMON_WORDS = new Set(
  `about above after again all already also and any are been before but can compacted context continue conversation
  could did does done each earlier file files for from had has have here history how into its just keep last left
  make messages more most must need new next not now off one only other our out please previous removed should some
  such summary task than that the their them then there these they this those turn turns use user was were what when
  where which while will with without work would you your`.split(/\s+/),
);

/** Something that the model has been told, or has said. */
interface Memory extends LostHistory {
  text: string;
  /** Of a tool result. */
  id?: string;
}

interface Summary {
  /** It stands for this turn and all before it. */
  turn: number;
  /** Agents cut a summary to shape, so any one of these shows that it is in use. */
  lines: string[];
}

const plain = (text: string): string => text.replace(/\s+/g, " ").trim();
const isText = (item: Item): item is TextItem => item.kind === "user" || item.kind === "system";

function tellingWords(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  return words.filter((word) => !COMMON_WORDS.has(word));
}

/** Each use of the text counts once, so "Fix it. Run the tests." does not also stand for "Run the tests." */
function promptsHeld(prompts: readonly Memory[], context: string): Memory[] {
  const longestFirst = prompts.toSorted((a, b) => b.text.length - a.text.length || b.turn - a.turn);
  let rest = context;
  return longestFirst.filter(({ text }) => {
    const isHeld = rest.includes(text);
    rest = rest.replace(text, "\0");
    return isHeld;
  });
}

function heldBy(items: readonly Item[], memories: readonly Memory[]): Memory[] {
  const context = plain(items.flatMap((item) => (isText(item) ? item.text : [])).join("\n"));
  const said = `${context} ${plain(textOf(items, "assistant"))}`;
  const results = items.filter((item) => item.kind === "tool_result");
  const resultTexts = new Set(results.map(({ text }) => text));
  // A result may be cut, or give way to a note, to save room. An empty one says nothing at all.
  const answered = new Set(results.filter(({ text }) => text.trim() !== "").map(({ id }) => id));
  const isHeld = ({ what, text, id = "" }: Memory): boolean => {
    if (what === "reply") return said.includes(plain(text).slice(-EXCERPT_LENGTH));
    if (resultTexts.has(text) || answered.has(id)) return true;
    return said.includes(plain(text).slice(0, EXCERPT_LENGTH));
  };
  const prompts = memories.filter(({ what }) => what === "prompt");
  const others = memories.filter(({ what }) => what !== "prompt");
  return [...promptsHeld(prompts, context), ...others.filter(isHeld)];
}

export class HistoryWatch {
  private readonly memories: Memory[] = [];
  private readonly summaries: Summary[] = [];
  /** What the agent said on its own account before there was anything to sum up. */
  private openingTexts: Set<string> | undefined;

  private turn = -1;
  private missing = new Set<Memory>();
  private compacted = false;
  /** The turn's latest exchange that had its prompt. A sub-agent's have another. */
  private latest: Exchange | undefined;

  constructor(private readonly session: SessionSummary) {}

  see(exchange: Exchange): void {
    if (exchange.turn > this.turn) this.beginTurn(exchange.turn);
    const { items } = exchange.request;
    const prompt = plain(this.session.turns[this.turn]?.prompt ?? "");
    const hasPrompt = (item: Item | undefined): boolean =>
      item !== undefined && isText(item) && plain(item.text).includes(prompt);
    const lastWord = items.findLast(({ kind }) => kind === "user");
    if (exchange.side || !hasPrompt(lastWord)) this.notePossibleSummary(exchange);
    if (exchange.side) return;

    this.openingTexts ??= new Set(items.filter(isText).map(({ text }) => text));
    if (items.findLast(hasPrompt) && exchange.reply.error === undefined) this.latest = exchange;
    if (this.missing.size === 0) return;
    for (const memory of heldBy(items, this.memories)) this.missing.delete(memory);
    if (this.missing.size > 0) this.excuseSummarised(items);
  }

  /** Undefined for a turn that reached no model. */
  of(turn: number): HistorySeen | undefined {
    if (turn !== this.turn) return undefined;
    const distinct = new Map<string, LostHistory>();
    for (const { turn: from, what } of this.missing) {
      distinct.set(`${from} ${what}`, { turn: from, what });
    }
    return { lost: [...distinct.values()], compacted: this.compacted };
  }

  private beginTurn(turn: number): void {
    if (this.latest) this.remember(this.latest);
    this.turn = turn;
    this.latest = undefined;
    this.compacted = false;
    const text = plain(this.session.turns[turn]?.prompt ?? "");
    this.memories.push({ turn, what: "prompt", text });
    this.missing = new Set(this.memories);
  }

  private remember({ request, reply }: Exchange): void {
    const { turn } = this;
    const known = new Set(this.memories.map(({ id }) => id));
    for (const item of request.items) {
      if (item.kind !== "tool_result" || known.has(item.id) || item.text.trim() === "") continue;
      this.memories.push({ turn, what: "tool result", text: item.text, id: item.id });
    }
    const text = textOf(reply.items, "assistant");
    const isAnswer = reply.finish === "stop" && toolCallsOf(reply.items).length === 0;
    if (isAnswer && text.trim() !== "") this.memories.push({ turn, what: "reply", text });
  }

  /** An answer to a request of the agent's own is a summary, if it turns up later in place of the past. */
  private notePossibleSummary({ reply }: Exchange): void {
    const text = textOf(reply.items, "assistant");
    if (text.trim() === "" || toolCallsOf(reply.items).length > 0) return;
    const lines = text.split("\n").map(plain);
    const telling = lines.filter((line) => line.length >= MIN_SUMMARY_LINE);
    this.summaries.push({ turn: this.turn, lines: telling.length > 0 ? telling : [plain(text)] });
  }

  private excuseSummarised(items: readonly Item[]): void {
    const replies = new Set(this.memories.map(({ text }) => text));
    const novel = items.flatMap((item) => {
      const isNew =
        item.kind === "assistant"
          ? !replies.has(item.text)
          : isText(item) && !this.openingTexts?.has(item.text);
      return isNew && "text" in item ? this.withoutPresentPrompt(plain(item.text)) : [];
    });
    const used = this.summaries.findLast(({ lines }) =>
      lines.some((line) => novel.some((text) => text.includes(line))),
    );
    const isOwnSummary = novel.some((text) => this.sumsUpThePast(text));
    const lastCovered = isOwnSummary ? this.turn - 1 : (used?.turn ?? -1);
    for (const memory of this.missing) {
      if (memory.turn > lastCovered) continue;
      this.missing.delete(memory);
      this.compacted = true;
    }
  }

  private withoutPresentPrompt(text: string): string {
    return text.replace(this.memories.at(-1)?.text ?? "", "");
  }

  /** For an agent that writes its summary with no model: it says that it is one, and speaks of what is gone. */
  private sumsUpThePast(text: string): boolean {
    const isQuotation = this.memories.some((memory) => plain(memory.text) === text);
    const opening = text.slice(0, 200);
    const isOpeningText = [...(this.openingTexts ?? [])].some((one) =>
      plain(one).startsWith(opening),
    );
    if (isQuotation || isOpeningText || !ANNOUNCES_SUMMARY.test(opening)) return false;
    const gone = new Set([...this.missing].flatMap((memory) => tellingWords(memory.text)));
    const shared = new Set(tellingWords(text).filter((word) => gone.has(word)));
    return shared.size > 0 && shared.size >= Math.min(MIN_SHARED_WORDS, gone.size);
  }
}
