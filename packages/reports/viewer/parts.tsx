import { type ComponentChildren, toChildArray, type VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Fact } from "../src/content/head.ts";
import { type Tone, toneOf } from "../src/content/table.ts";
import type { Estimate } from "../src/model/schema.ts";
import { counted, formatRate } from "../src/model/wording.ts";
import { amend } from "./navigation.ts";

export interface Parent {
  children?: ComponentChildren;
}

const GLYPHS: Record<Tone, string> = {
  good: "M4.8 8.3l2.1 2.1 4.3-4.6",
  bad: "M5.5 5.5l5 5m0-5l-5 5",
  warn: "M8 4.6v4m0 2.7v.1",
  quiet: "M5.2 8h5.6",
};

/** Each tone has its own shape, so colour is never the only sign. */
export function Mark({ verdict }: { verdict: string }): VNode {
  return (
    <svg class={`mark ${toneOf(verdict)}`} viewBox="0 0 16 16" role="img" aria-label={verdict}>
      <circle cx="8" cy="8" r="8" />
      <path d={GLYPHS[toneOf(verdict)]} />
    </svg>
  );
}

export function Tag({ tone = "", children }: Parent & { tone?: Tone | "" }): VNode {
  return <span class={`tag ${tone}`}>{children}</span>;
}

interface SectionProps extends Parent {
  title: string;
  /** Text is a remark on the title. Anything else is a control. */
  aside?: ComponentChildren;
  notes?: readonly string[];
}

export function Section({ title, aside, notes = [], children }: SectionProps): VNode {
  return (
    <section aria-label={title} id={title.toLowerCase().replace(/\W+/g, "-")} tabIndex={-1}>
      <div class="section-head row flow">
        <h2>{title}</h2>
        {typeof aside === "string" ? <span class="quiet small">{aside}</span> : aside}
      </div>
      {children}
      {notes.map((note) => (
        <p class="footnote">{note}</p>
      ))}
    </section>
  );
}

export function Facts({ facts, class: layout = "rows" }: { facts: Fact[]; class?: string }): VNode {
  return (
    <dl class={layout}>
      {facts.map(([label, value]) => (
        <div>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Notes({ notes }: { notes: readonly (string | undefined)[] }): VNode {
  return (
    <Some class="notes stack" first={4} noun="note">
      {notes.map((note) => note !== undefined && <p>{note}</p>)}
    </Some>
  );
}

export function Command({ line, label }: { line: string; label?: string }): VNode {
  const [isCopied, setCopied] = useState(false);
  const copy = async ({ currentTarget }: { currentTarget: HTMLElement }): Promise<void> => {
    // Where the clipboard is not allowed, the selection is ready for Ctrl-C.
    getSelection()?.selectAllChildren(currentTarget.previousElementSibling as Element);
    await navigator.clipboard?.writeText(line).then(
      () => setCopied(true),
      () => setCopied(false),
    );
  };
  return (
    <div class="command line">
      {label && <span class="quiet">{label}</span>}
      <code>{line}</code>
      <button type="button" onClick={copy} onBlur={() => setCopied(false)}>
        {isCopied ? "Copied" : "Copy"}
      </button>
    </div>
  );
}

/** A rate as a dot on a line from 0 to 100%, with its interval as a band. */
export function Interval({ rate }: { rate: Estimate }): VNode {
  return (
    <span class="interval" role="img" aria-label={formatRate(rate)}>
      <span
        class="band"
        style={{ left: `${rate.low * 100}%`, right: `${100 - rate.high * 100}%` }}
      />
      <span class="dot" style={{ left: `${rate.value * 100}%` }} />
    </span>
  );
}

const MORE_AT_A_TIME = 200;

interface MoreProps {
  shown: number;
  total: number;
  noun: string;
  /** By default the new limit is kept in the address, so that Back returns to the same list. */
  onMore?(limit: number): void;
}

const keepInAddress = (limit: number): void => amend({ rows: `${limit}` });

export function More({ shown, total, noun, onMore = keepInAddress }: MoreProps): VNode | null {
  const rest = total - shown;
  if (rest <= 0) return null;
  return (
    <button type="button" class="more" onClick={() => onMore(shown + MORE_AT_A_TIME)}>
      Show {counted(Math.min(rest, MORE_AT_A_TIME), `more ${noun}`)}
      {rest > MORE_AT_A_TIME && ` of ${rest}`}
    </button>
  );
}

/** The first items of a long list, and a button for more. */
export function useSome<T>(items: readonly T[], first: number, noun: string): [T[], VNode] {
  const [asked, ask] = useState(0);
  const limit = Math.max(first, asked);
  const more = <More shown={limit} total={items.length} noun={noun} onMore={ask} />;
  return [items.slice(0, limit), more];
}

type SomeProps = Parent & { first: number; noun: string; class?: string };

/** A card of the first children, with a button for more. Nothing if there are none. */
export function Some({ first, noun, class: look = "card", children }: SomeProps): VNode | null {
  const [shown, more] = useSome(toChildArray(children), first, noun);
  return shown.length > 0 ? <div class={look}>{[shown, more]}</div> : null;
}

type FoldProps = Parent & {
  summary: ComponentChildren;
  open?: boolean;
  id?: string;
  name?: string;
  class?: string;
};

/** Its content is built only once it is open, which keeps a long session quick. */
export function Fold({ summary, open = false, id, children }: FoldProps): VNode {
  const [isOpen, setOpen] = useState(open);
  useLayoutEffect(() => setOpen((wasOpen) => wasOpen || open), [open]);
  return (
    <details id={id} open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && <div class="folded stack small">{children}</div>}
    </details>
  );
}

/** The parts that there are, with a dot between them. */
export const dotted = (...parts: unknown[]): string => parts.filter(Boolean).join(" · ");

export function Part({ label, children }: Parent & { label: string }): VNode {
  return (
    <div class="part">
      <h3>{label}</h3>
      <div class="stack">{children}</div>
    </div>
  );
}
