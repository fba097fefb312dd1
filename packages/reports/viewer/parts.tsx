import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";
import type { Fact } from "../src/content/head.ts";
import { type Tone, toneOf } from "../src/content/table.ts";
import type { Estimate } from "../src/model/schema.ts";
import { counted, formatRate } from "../src/model/wording.ts";
import { linkTo, useKeys } from "./navigation.ts";
import { toggleTheme } from "./theme.ts";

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

/** Whether `view` serves the page. Otherwise it is a single file. */
export const IsServed = createContext(false);

export function Frame({
  title,
  keys,
  children,
}: Parent & { title: ComponentChildren; keys: Fact[] }): VNode {
  useKeys({ t: toggleTheme });
  const isServed = useContext(IsServed);
  return (
    <>
      <header class="bar">
        <div class="column">
          <strong>dhelix-e2e</strong>
          {isServed && (
            <span class="places">
              <a href={linkTo({})}>Runs</a>
              <a href={linkTo({ trends: "run" })}>Trends</a>
            </span>
          )}
          <nav>{title}</nav>
          <button
            type="button"
            class="icon"
            onClick={toggleTheme}
            aria-label="Switch theme"
            title="Switch theme (t)"
          >
            <svg viewBox="0 0 16 16" aria-hidden="true">
              <circle cx="8" cy="8" r="6.25" fill="none" stroke="currentColor" stroke-width="1.5" />
              <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />
            </svg>
          </button>
        </div>
      </header>
      <main class="column">{children}</main>
      <footer class="column">
        {[...keys, ["t", "theme"]].map(([key, action]) => (
          <span key={key}>
            <kbd>{key}</kbd> {action}
          </span>
        ))}
      </footer>
    </>
  );
}

export function Headline({
  verdict,
  title,
  children,
}: Parent & { verdict?: string; title: string }): VNode {
  useLayoutEffect(() => {
    document.title = `${title} · dhelix-e2e`;
  }, [title]);
  return (
    <div class="headline">
      {verdict && <Mark verdict={verdict} />}
      <div>
        <h1 id="top" tabIndex={-1}>
          {title}
        </h1>
        {children}
      </div>
    </div>
  );
}

export function Section({
  title,
  aside,
  children,
}: Parent & { title: string; aside?: ComponentChildren }): VNode {
  return (
    <section aria-label={title} id={title.toLowerCase().replace(/\W+/g, "-")} tabIndex={-1}>
      <div class="section-head">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

export function Facts({
  facts,
  layout,
}: {
  facts: readonly Fact[];
  layout: "strip" | "rows" | "figures";
}): VNode {
  return (
    <dl class={layout}>
      {facts.map(([label, value]) => (
        <div key={label + value}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Notes({ notes }: { notes: readonly string[] }): VNode | null {
  if (notes.length === 0) return null;
  return (
    <div class="notes">
      <Some items={notes} first={4} noun="note" show={(note) => <p key={note}>{note}</p>} />
    </div>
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
    <div class="command">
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

export function More({
  shown,
  total,
  noun,
  onMore,
}: {
  shown: number;
  total: number;
  noun: string;
  onMore(limit: number): void;
}): VNode | null {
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
export function useSome<T>(
  items: readonly T[],
  first: number,
  noun: string,
): [shown: T[], more: VNode] {
  const [asked, ask] = useState(0);
  const limit = Math.max(first, asked);
  return [
    items.slice(0, limit),
    <More key="more" shown={limit} total={items.length} noun={noun} onMore={ask} />,
  ];
}

export function Some<T>({
  items,
  first,
  noun,
  show,
}: {
  items: readonly T[];
  first: number;
  noun: string;
  show(item: T): VNode;
}): VNode {
  const [shown, more] = useSome(items, first, noun);
  return (
    <>
      {shown.map(show)}
      {more}
    </>
  );
}

/** Its content is built only once it is open, which keeps a long session quick. */
export function Fold({
  summary,
  open = false,
  id,
  children,
}: Parent & { summary: ComponentChildren; open?: boolean; id?: string }): VNode {
  const [isOpen, setOpen] = useState(open);
  useLayoutEffect(() => setOpen((wasOpen) => wasOpen || open), [open]);
  return (
    <details id={id} open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && <div class="folded">{children}</div>}
    </details>
  );
}
