import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { issuesOf, stopReason } from "../src/content/failure.ts";
import { type Fact, sessionNotes, usageFacts } from "../src/content/head.ts";
import { describeJudgement, ratingFacts } from "../src/content/judgement.ts";
import { describeTurns } from "../src/content/stacks.ts";
import { turnSeries } from "../src/content/turn-series.ts";
import type { SessionRow } from "../src/html/overview.ts";
import type { SessionDetail } from "../src/html/page.ts";
import type { SessionReport } from "../src/model/schema.ts";
import {
  caveatsOf,
  describeEvidence,
  describeReplies,
  describeVerdict,
} from "../src/model/wording.ts";
import { Charts } from "./charts.tsx";
import { Checks } from "./checks.tsx";
import { Drift, FindingDiff } from "./diff.tsx";
import { moveFocus, reveal, sessionLink, useKeys } from "./navigation.ts";
import { Command, Facts, Frame, Headline, Mark, Notes, Section, Some } from "./parts.tsx";
import { checksVerdict, Part, Turn, turnVerdict } from "./turn.tsx";

const KEYS: Fact[] = [
  ["j", "next turn"],
  ["k", "previous turn"],
  ["n", "next session"],
  ["p", "previous session"],
  ["Esc", "back"],
];
const OVERVIEW = "#overview";

const anchorOf = (turn: number | null): string => `turn-${turn ?? "end"}`;

async function unpack(at: number): Promise<SessionDetail> {
  if (document.readyState === "loading") {
    await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  }
  const bytes = Uint8Array.from(
    atob(document.getElementById(`session-${at}`)?.textContent ?? ""),
    (mark) => mark.charCodeAt(0),
  );
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).json();
}

function Cause({ session }: { session: SessionReport }): VNode {
  const { verdict, divergence, reproduce, rerecord, drift } = session;
  const reason = stopReason(session);
  const issues = issuesOf(session);
  const diff = divergence?.diff;
  return (
    <div class="card cause">
      {reason && (
        <Part label="Stopped">
          <p class="prose">{diff ? reason.replace(diff, "").trim() : reason}</p>
          {diff && (
            <div class="card">
              <FindingDiff diff={diff} />
            </div>
          )}
        </Part>
      )}
      {issues.length > 0 && (
        <Part label="Issues">
          <Some
            items={issues}
            first={5}
            noun="check"
            show={(issue) => (
              <p key={issue.label} class="issue">
                <Mark verdict={issue.verdict} />
                <span class="prose">
                  <button type="button" class="link" onClick={() => reveal(anchorOf(issue.turn))}>
                    {issue.label}
                  </button>{" "}
                  {issue.message}
                </span>
              </p>
            )}
          />
        </Part>
      )}
      <Part label="Reproduce">
        <Command line={reproduce} />
      </Part>
      {rerecord && (verdict === "diverged" || drift.length > 0) && (
        <Part label="Record again">
          <Command line={rerecord} />
        </Part>
      )}
    </div>
  );
}

function Turns({
  detail: {
    session: { turns, checks },
    transcript,
  },
}: {
  detail: SessionDetail;
}): VNode {
  const stops = [
    ...turns.map((turn, at) => ({ at, name: turn.name, verdict: turnVerdict(turn) })),
    ...(checks.length > 0
      ? [{ at: null, name: "Final checks", verdict: checksVerdict(checks) }]
      : []),
  ];
  return (
    <div class="timeline">
      <nav aria-label="Turns">
        {stops.map(({ at, name, verdict }) => (
          <button key={at} type="button" title={name} onClick={() => reveal(anchorOf(at))}>
            <Mark verdict={verdict} />
            <span class="one-line">
              {at !== null && name !== `turn ${at}` && <span class="quiet">{at} </span>}
              {name}
            </span>
          </button>
        ))}
      </nav>
      <div>
        {turns.map((turn, at) => (
          <Turn key={at} index={at} turn={turn} transcript={transcript?.[at]} />
        ))}
        {checks.length > 0 && (
          <article class="turn" id={anchorOf(null)} tabIndex={-1}>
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

function Session({ runId, detail }: { runId: string; detail: SessionDetail }): VNode {
  const { session, transcript } = detail;
  const { id, suite, agent, agentVersion, sandbox, drift, judgement, turns } = session;
  const facts: Fact[] = [
    ["Agent", `${agent} ${agentVersion}`],
    ["Replies from", describeReplies(session)],
    ["Turns completed", describeTurns(session)],
    ["Sandbox", sandbox ?? "not started"],
    ["Score", describeJudgement(session)],
  ];
  const leftOut = `This page had no room for the transcript. To see it: dhelix-e2e report ${runId} --session ${id} --out session.html`;
  useLayoutEffect(() => {
    scrollTo(0, 0);
    document.getElementById("top")?.focus({ preventScroll: true });
  }, []);
  return (
    <>
      <div class="hero">
        <Headline verdict={session.verdict} title={`${suite} ${describeVerdict(session)}`}>
          {caveatsOf([session]).map((caveat) => (
            <p key={caveat}>{caveat}</p>
          ))}
        </Headline>
        <Facts facts={usageFacts(session)} layout="figures" />
      </div>
      <Facts facts={facts} layout="strip" />
      <Notes notes={[...sessionNotes(session), ...(transcript ? [] : [leftOut])]} />
      <Cause session={session} />
      <Drift drift={drift.map((finding) => ({ finding, sessions: [] }))} />
      <Turns detail={detail} />
      {judgement?.score != null && (
        <Section
          title="Model-judged ratings"
          aside={<span class="quiet">They never change a verdict</span>}
        >
          <div class="card cause">
            <Facts facts={ratingFacts(session)} layout="rows" />
          </div>
        </Section>
      )}
      {turns.length > 1 && (
        <Section title="By turn">
          <Charts data={turnSeries([session])} />
        </Section>
      )}
      <Section title="Evidence">
        <p class="quiet prose">{describeEvidence(session)}</p>
      </Section>
    </>
  );
}

interface Props {
  runId: string;
  /** Its position in the run. */
  at: number;
  row: SessionRow;
  /** The sessions that `n` and `p` step through. */
  among: readonly SessionRow[];
}

export function SessionPage({ runId, at, row, among }: Props): VNode {
  const [detail, setDetail] = useState<SessionDetail | "damaged">();
  useEffect(() => {
    unpack(at).then(setDetail, () => setDetail("damaged"));
  }, [at]);
  const [previous, next] = [-1, 1].map((step) => among[among.indexOf(row) + step]);
  useKeys({
    j: () => moveFocus(".turn", 1),
    k: () => moveFocus(".turn", -1),
    n: () => next && location.assign(sessionLink(next.id)),
    p: () => previous && location.assign(sessionLink(previous.id)),
    Escape: () => location.assign(OVERVIEW),
  });
  const title = (
    <>
      <a href={OVERVIEW}>Run {runId}</a>
      <span class="one-line">/&ensp;{row.id}</span>
      <span class="end">
        {previous && <a href={sessionLink(previous.id)}>Previous</a>}
        {next && <a href={sessionLink(next.id)}>Next</a>}
      </span>
    </>
  );
  return (
    <Frame title={title} keys={KEYS}>
      {detail === "damaged" ? (
        <p class="empty">This session cannot be read. The file may have been cut short.</p>
      ) : (
        detail && <Session runId={runId} detail={detail} />
      )}
    </Frame>
  );
}
