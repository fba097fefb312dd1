// What every page has around its content: the bar, the theme, the heading and the list of keys.
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Fact } from "../src/content/head.ts";
import { linkTo } from "./address.ts";
import { useKeys } from "./events.ts";
import { Standing, useLive } from "./live.tsx";
import { Facts, Mark, type Parent, Prose } from "./parts.tsx";
import { useKeptPlace } from "./place.ts";

const THEME_KEY = "dhelix-e2e-theme";
const root = document.documentElement;

/** A sandboxed frame throws on any use of storage; the theme then lasts until the page is closed. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {}
}

export function restoreTheme(): void {
  withStorage((storage) => {
    const theme = storage.getItem(THEME_KEY);
    if (theme) root.dataset.theme = theme;
  });
}

function toggleTheme(): void {
  const current =
    root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  const theme = current === "dark" ? "light" : "dark";
  root.dataset.theme = theme;
  withStorage((storage) => storage.setItem(THEME_KEY, theme));
}

type FrameProps = Parent & {
  title?: ComponentChildren;
  keys?: Fact[] /** Why its data could not be loaded. */;
  problem?: string;
};

export function Frame({ title, keys = [], problem, children }: FrameProps): VNode {
  useKeys({ t: toggleTheme });
  useKeptPlace();
  const { isServed } = useLive();
  return (
    <>
      <header class="bar">
        <div class="column row">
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
      <main class="column">
        <Standing failure={problem} />
        {children}
      </main>
      <footer class="column flow quiet">
        {[...keys, ["t", "theme"]].map(([key, action]) => (
          <span>
            <kbd>{key}</kbd> {action}
          </span>
        ))}
      </footer>
    </>
  );
}

/** The totals of what has not ended. */
export const soFar = (totals: Fact[]): Fact[] =>
  totals.map(([label, value]) => [`${label} so far`, value]);

interface HeroProps {
  title: string;
  verdict?: string;
  lines?: readonly string[];
  figures?: Fact[];
}

export function Hero({ title, verdict, lines = [], figures }: HeroProps): VNode {
  useLayoutEffect(() => {
    document.title = `${title} · dhelix-e2e`;
  }, [title]);
  return (
    <div class="hero flow">
      <div class="headline">
        {verdict && <Mark verdict={verdict} />}
        <div>
          <h1 id="top" tabIndex={-1}>
            {title}
          </h1>
          {lines.map((line) => (
            <p class="quiet">
              <Prose text={line} />
            </p>
          ))}
        </div>
      </div>
      {figures && <Facts facts={figures} class="figures" />}
    </div>
  );
}

export function Waiting({ problem }: { problem?: string }): VNode {
  const hasFailed = useLive().problem ?? problem;
  return <Frame problem={problem}>{!hasFailed && <p class="empty">Reading…</p>}</Frame>;
}
