// One request as it was sent, beside the one before it. What changed is marked, and what stayed is folded.
import type { ComponentChildren, VNode } from "preact";
import type { FindingReport } from "../src/model/schema.ts";
import { clip, counted } from "../src/model/wording.ts";
import {
  diffLines,
  diffRequest,
  type Fate,
  hasChanged,
  type LineChange,
  nameExchange,
  type PartChange,
  placesOf,
  requestBefore,
  type SentRequest,
  type SentRequests,
} from "../src/requests/diff.ts";
import { Fold, Some } from "./folds.tsx";
import { Tag } from "./parts.tsx";

const MAX_PREVIEW = 200;
/** A short list is quicker to read than a fold. */
const MIN_FOLDED = 3;
const MAX_OPEN_EDITS = 3;
const FIRST_SHOWN = 40;
const SIDES: Partial<Record<Fate, string>> = { left: "before", came: "now" };

interface Stretch<T> {
  /** The position of its first entry. */
  from: number;
  entries: T[];
  isFolded: boolean;
}

/** Splits a list into the stretches that are shown and those that are folded. */
function stretchesOf<T>(entries: readonly T[], isQuiet: (entry: T) => boolean): Stretch<T>[] {
  const stretches: Stretch<T>[] = [];
  for (const [from, entry] of entries.entries()) {
    const last = stretches.at(-1);
    if (last?.isFolded === isQuiet(entry)) last.entries.push(entry);
    else stretches.push({ from, entries: [entry], isFolded: isQuiet(entry) });
  }
  return stretches.map((one) => ({
    ...one,
    isFolded: one.isFolded && one.entries.length >= MIN_FOLDED,
  }));
}

function showLine({ fate, text }: LineChange): VNode {
  return (
    <div class={fate}>
      <small class="quiet">{SIDES[fate]}</small>
      <span>{text}</span>
    </div>
  );
}

function Edit({ before, now }: { before: string; now: string }): VNode {
  if (before === now) return <p class="quiet">The change is not in the text that is shown here.</p>;
  const stretches = stretchesOf(diffLines(before, now), ({ fate }) => fate === "stayed");
  const drawn = stretches.map(({ from, entries, isFolded }) => {
    const lines = <div class="diff two-sides">{entries.map(showLine)}</div>;
    const summary = <span class="quiet">{counted(entries.length, "line")} as before</span>;
    return isFolded ? (
      <Fold name={`lines-${from}`} summary={summary}>
        {lines}
      </Fold>
    ) : (
      lines
    );
  });
  return <div class="card edit">{drawn}</div>;
}

/** A part, with the names under which findings or a divergence cite it. */
type Entry = PartChange & { cited?: string[] };

function showEntry(
  { fate, part, place, was, cited = [] }: Entry,
  name: string,
  showsEdit: boolean,
): VNode {
  const summary = [
    place && <code class="place">{place}</code>,
    <strong>{part.label}</strong>,
    <span class="quiet one-line">{clip(part.text, MAX_PREVIEW) || "(empty)"}</span>,
    <span class="end row">
      {cited.map((citation) => (
        <Tag tone="bad">{citation}</Tag>
      ))}
      {fate !== "stayed" && <Tag>{fate}</Tag>}
    </span>,
  ];
  return (
    <Fold name={name} class={fate} summary={summary} open={showsEdit && fate === "edited"}>
      {was ? <Edit before={was.text} now={part.text} /> : <pre>{part.text || "(empty)"}</pre>}
    </Fold>
  );
}

function showEntries(entries: readonly Entry[], noun: string, about: string): VNode[] {
  const isQuiet = (entry: Entry): boolean => !hasChanged(entry) && !entry.cited?.length;
  const showsEdits = entries.filter(({ was }) => was).length <= MAX_OPEN_EDITS;
  return stretchesOf(entries, isQuiet).flatMap(({ from, entries: some, isFolded }) => {
    const drawn = some.map((entry, at) => showEntry(entry, `${noun}-${from + at}`, showsEdits));
    if (!isFolded) return drawn;
    const names = some.map(({ place, part }) => place || part.label);
    const summary = [
      <strong>
        {counted(some.length, noun)} {about}
      </strong>,
      <span class="quiet one-line">
        {some.at(-1)?.place ? `${names[0]} to ${names.at(-1)}` : names.join(", ")}
      </span>,
    ];
    return (
      <Fold name={`${noun}s-${from}`} class="stayed" summary={summary}>
        <Some first={FIRST_SHOWN} noun={noun}>
          {drawn}
        </Some>
      </Fold>
    );
  });
}

/** A finding's evidence begins with the path of its message, such as `messages[3].content`. */
function withCitations(items: PartChange[], { request, findings }: Props): Entry[] {
  const places = placesOf(request);
  const present = items.filter(({ fate }) => fate !== "left");
  const citations = new Map<PartChange, string[]>();
  for (const [at, item] of present.entries()) {
    const citing = findings.filter(
      ({ evidence }) => places[at] && evidence?.startsWith(item.place),
    );
    const asHistory = request.cited?.at === at ? [request.cited.name] : [];
    citations.set(item, [...citing.map(({ rule }) => rule), ...asHistory]);
  }
  return items.map((item) => ({ ...item, cited: citations.get(item) }));
}

function Titled({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <div>
      <h4>{title}</h4>
      {children}
    </div>
  );
}

interface Props {
  sent: SentRequests;
  request: SentRequest;
  /** Those that were made at this request. */
  findings: readonly FindingReport[];
}

export function Request(props: Props): VNode {
  const { sent, request } = props;
  const { summary, reply } = request;
  const before = requestBefore(sent, request);
  const { settings, tools, items } = diffRequest(sent, request);
  const about = before ? "as before" : "";
  const beside = before ? `, beside ${nameExchange(before)}` : "";
  return (
    <>
      <Titled title={`The request of ${nameExchange(request)}${beside}`}>
        <Some class="card request" first={FIRST_SHOWN} noun="part">
          {showEntries(settings, "setting", about)}
          {showEntries(tools, "tool", about)}
          {showEntries(withCitations(items, props), "item", about)}
        </Some>
      </Titled>
      {summary && (
        <Titled title={`The model's summary, from ${nameExchange(summary)}`}>
          <pre class="summary">{summary.text}</pre>
        </Titled>
      )}
      {reply.trim() !== "" && (
        <Titled title="The reply">
          <pre>{reply}</pre>
        </Titled>
      )}
    </>
  );
}
