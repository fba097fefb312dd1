import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { SessionDetail } from "../src/html/detail.ts";
import { Checks } from "./checks.tsx";
import { exchangeAnchor } from "./exchanges.tsx";
import { amend, reveal, sessionLink, useAddress, useKeys } from "./navigation.ts";
import { Mark } from "./parts.tsx";
import { checksVerdict, Turn, turnVerdict } from "./turn.tsx";

/** A turn whose top is above this line, in pixels from the window's top, is being read. */
const READING_LINE = 160;

const topOf = (stop: string): number =>
  document.getElementById(`turn-${stop}`)?.getBoundingClientRect().top ?? Number.POSITIVE_INFINITY;

/** The turn being read: the chosen one while its top is on screen, else the one that has been scrolled to. */
function useCurrentStop(
  stops: readonly string[],
  chosen: string | undefined,
): () => string | undefined {
  const [, setSeen] = useState<string>();
  const current = (): string | undefined => {
    const isInView = chosen !== undefined && topOf(chosen) >= 0 && topOf(chosen) < innerHeight;
    return isInView ? chosen : stops.findLast((stop) => topOf(stop) <= READING_LINE);
  };
  useLayoutEffect(() => {
    const follow = (): void => setSeen(current());
    follow();
    addEventListener("scroll", follow);
    return () => removeEventListener("scroll", follow);
  });
  return current;
}

/** A list of many turns scrolls by itself. `scrollIntoView` would move the page too. */
function centreMarkedTurn(): void {
  const link = document.querySelector<HTMLElement>(".timeline [aria-current]");
  const list = link?.parentElement;
  if (!link || !list) return;
  list.scrollTo(
    link.offsetLeft - (list.clientWidth - link.offsetWidth) / 2,
    link.offsetTop - (list.clientHeight - link.offsetHeight) / 2,
  );
}

export function Timeline({
  detail: { session, transcript, sent },
}: {
  detail: SessionDetail;
}): VNode {
  const { id, turns, checks } = session;
  const { turn: chosen, exchange } = useAddress();
  const entries = [
    ...turns.map((turn, at) => ({ at, name: turn.name, verdict: turnVerdict(turn, session) })),
    ...(checks.length > 0
      ? [{ at: null, name: "Final checks", verdict: checksVerdict(checks) }]
      : []),
  ];
  const stops = entries.map(({ at }) => `${at ?? "end"}`);
  useLayoutEffect(() => {
    if (chosen === undefined) {
      scrollTo(0, 0);
      document.getElementById("top")?.focus({ preventScroll: true });
      return;
    }
    reveal(`turn-${chosen}`);
    if (exchange !== undefined) reveal(exchangeAnchor(chosen, exchange));
  }, [chosen, exchange]);
  const current = useCurrentStop(stops, chosen);
  const step = (by: number): void => {
    const turn = stops[Math.max(0, stops.indexOf(current() ?? "") + by)];
    if (turn === undefined) return;
    amend({ turn, exchange: undefined });
    reveal(`turn-${turn}`);
  };
  useKeys({ j: () => step(1), k: () => step(-1) });
  const marked = current();
  useLayoutEffect(centreMarkedTurn, [marked]);
  return (
    <div class="timeline">
      <nav aria-label="Turns">
        {entries.map(({ at, name, verdict }, nth) => (
          <a
            key={at}
            href={sessionLink(id, at)}
            title={name}
            aria-current={stops[nth] === marked ? "step" : undefined}
            onClick={() => reveal(`turn-${stops[nth]}`)}
          >
            <Mark verdict={verdict} />
            <span class="one-line">
              {at !== null && name !== `turn ${at}` && <span class="quiet">{at} </span>}
              {name}
            </span>
          </a>
        ))}
      </nav>
      <div>
        {turns.map((turn, at) => (
          <Turn
            key={at}
            index={at}
            turn={turn}
            transcript={transcript?.[at]}
            sent={sent}
            session={session}
          />
        ))}
        {checks.length > 0 && (
          <article class="turn" id="turn-end" tabIndex={-1}>
            <header>
              <Mark verdict={checksVerdict(checks)} />
              <h2>Final checks</h2>
            </header>
            <Checks checks={checks} />
          </article>
        )}
      </div>
    </div>
  );
}
