import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { SessionDetail } from "../src/html/detail.ts";
import type { CheckReport, SessionReport, TurnReport } from "../src/model/schema.ts";
import { tokensOf } from "../src/model/sessions.ts";
import { counted, formatCost, formatTime, formatTokens } from "../src/model/wording.ts";
import { address, sessionLink } from "./address.ts";
import { Checks } from "./checks.tsx";
import { useFollowed, useKeys } from "./events.ts";
import { Exchanges } from "./exchanges.tsx";
import { Some, Within } from "./folds.tsx";
import { dotted, Mark, Part } from "./parts.tsx";
import { moveTo } from "./place.ts";
import { FindingLine } from "./problems.tsx";
import { Transcript } from "./transcript.tsx";

/** A turn whose top is above this line, in pixels from the window's top, is being read. */
const READING_LINE = 160;

const topOf = (stop: string): number =>
  document.getElementById(`turn-${stop}`)?.getBoundingClientRect().top ?? Number.POSITIVE_INFINITY;

/** The turn being read: the chosen one while its top is on screen, else the one that has been scrolled to. */
function currentStop(stops: readonly string[], chosen: string | undefined): string | undefined {
  const isInView = chosen !== undefined && topOf(chosen) >= 0 && topOf(chosen) < innerHeight;
  return isInView ? chosen : stops.findLast((stop) => topOf(stop) <= READING_LINE);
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

/** An advisory check decides nothing. */
function checksVerdict(checks: readonly CheckReport[]): string {
  const verdicts: string[] = checks
    .filter(({ advisory }) => !advisory)
    .map(({ verdict }) => verdict);
  return ["failed", "unverified"].find((verdict) => verdicts.includes(verdict)) ?? "passed";
}

/** The turn in which a session was cancelled, or lost its model, is no failure of the agent's. */
function turnEnding(turn: TurnReport, { verdict, turns }: SessionReport): string {
  if (turn.status === "completed") return checksVerdict(turn.checks);
  const isBlameless = verdict === "errored" || verdict === "cancelled";
  return isBlameless && turn === turns.at(-1) ? verdict : turn.status;
}

const findingsIn = ({ findings = [] }: SessionReport, turn: number) =>
  findings.filter((finding) => finding.turn === turn);

/** A turn that passed is marked by its worst finding, if it has one. */
function turnVerdict(turn: TurnReport, session: SessionReport): string {
  const ending = turnEnding(turn, session);
  const [worst] = findingsIn(session, session.turns.indexOf(turn))
    .map(({ severity }) => severity)
    .sort();
  return ending === "passed" && worst ? worst : ending;
}

function showTurn(
  { session, transcript, sent }: SessionDetail,
  turn: TurnReport,
  at: number,
): VNode {
  const { name, exchanges, usage, checks } = turn;
  const tokens = tokensOf(usage);
  const findings = findingsIn(session, at);
  const figures = dotted(
    counted(exchanges, "exchange"),
    tokens && `${formatTokens(tokens)} tokens`,
    usage.costUsd && formatCost(usage.costUsd),
    usage.durationMs !== null && formatTime(usage.durationMs),
  );
  return (
    <article class="turn stack" id={`turn-${at}`} tabIndex={-1}>
      <header class="row flow">
        <Mark verdict={turnVerdict(turn, session)} />
        <h2>
          Turn {at}
          {name !== `turn ${at}` && <span>{name}</span>}
        </h2>
        <span class="end quiet small">{figures}</span>
      </header>
      <Within.Provider value={`turn-${at}`}>
        {transcript?.[at] && (
          <Transcript {...transcript[at]} divergedBy={session.divergence?.diff} />
        )}
        {checks.length > 0 && (
          <Part label="Checks">
            <Checks checks={checks} />
          </Part>
        )}
        {findings.length > 0 && (
          <Part label="Findings">
            <Some class="stack" first={5} noun="finding">
              {findings.map((finding) => (
                <FindingLine session={session.id} finding={finding} />
              ))}
            </Some>
          </Part>
        )}
        {sent?.requests.some((request) => request.turn === at) && (
          <Part label="Sent to the model">
            <Exchanges turn={at} sent={sent} findings={session.findings ?? []} />
          </Part>
        )}
      </Within.Provider>
    </article>
  );
}

export function Timeline(detail: SessionDetail): VNode {
  const { session } = detail;
  const { id, turns, checks } = session;
  const chosen = address().turn;
  const final = { at: null, name: "Final checks", verdict: checksVerdict(checks) };
  const entries = [
    ...turns.map((turn, at) => ({ at, name: turn.name, verdict: turnVerdict(turn, session) })),
    ...(checks.length > 0 ? [final] : []),
  ];
  const stops = entries.map(({ at }) => `${at ?? "end"}`);
  const marked = useFollowed("scroll", () => currentStop(stops, chosen));
  const step = (by: number): void => {
    const turn = stops[Math.max(0, stops.indexOf(currentStop(stops, chosen) ?? "") + by)];
    if (turn !== undefined) moveTo({ turn, exchange: undefined });
  };
  useKeys({ j: () => step(1), k: () => step(-1) });
  useLayoutEffect(centreMarkedTurn, [marked]);
  return (
    <div class="timeline">
      <nav aria-label="Turns">
        {entries.map(({ at, name, verdict }, nth) => (
          <a
            class="row"
            href={sessionLink(id, at)}
            title={name}
            aria-current={stops[nth] === marked ? "step" : undefined}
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
        {turns.map((turn, at) => showTurn(detail, turn, at))}
        {checks.length > 0 && (
          <article class="turn stack" id="turn-end" tabIndex={-1}>
            <header class="row flow">
              <Mark verdict={final.verdict} />
              <h2>{final.name}</h2>
            </header>
            <Within.Provider value="turn-end">
              <Checks checks={checks} />
            </Within.Provider>
          </article>
        )}
      </div>
    </div>
  );
}
