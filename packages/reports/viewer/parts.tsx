import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Fact } from "../src/content/head.ts";
import { type Tone, toneOf } from "../src/content/table.ts";
import type { Estimate } from "../src/model/schema.ts";
import { formatRate } from "../src/model/wording.ts";
import { address } from "./address.ts";
import { Some, Within } from "./folds.tsx";
import { amend } from "./place.ts";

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

/** Takes the code in "Run `a b`."; leaves a lone backtick, and a fence. */
const CODE_SPAN = /(?<!`)`([^`\n]+)`(?!`)/;

/** A message of ours, in which backticks mark code. */
export function Prose({ text }: { text: string }): VNode {
  return (
    <>{text.split(CODE_SPAN).map((part, at) => (at % 2 === 0 ? part : <code>{part}</code>))}</>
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
  const id = title.toLowerCase().replace(/\W+/g, "-");
  return (
    <section aria-label={title} id={id} tabIndex={-1}>
      <div class="section-head row flow">
        <h2>{title}</h2>
        {typeof aside === "string" ? <span class="quiet small">{aside}</span> : aside}
      </div>
      <Within.Provider value={id}>{children}</Within.Provider>
      {notes.map((note) => (
        <p class="footnote">
          <Prose text={note} />
        </p>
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
      {notes.map(
        (note) =>
          note !== undefined && (
            <p>
              <Prose text={note} />
            </p>
          ),
      )}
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

interface SearchProps {
  label: string;
  placeholder: string;
  onEnter?(): void;
}

/** The field for the address's `text`. Esc leaves it and keeps its text, which a browser would clear. */
export function Search({ label, placeholder, onEnter }: SearchProps): VNode {
  function leave(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.preventDefault();
    event.currentTarget.blur();
    if (event.key === "Enter") onEnter?.();
  }
  return (
    <input
      id="search"
      type="search"
      placeholder={placeholder}
      aria-label={label}
      value={address().text ?? ""}
      onInput={({ currentTarget }) => amend({ text: currentTarget.value })}
      onKeyDown={leave}
    />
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

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
