import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { issuesOf, stopReason } from "../src/content/failure.ts";
import { findingGroups } from "../src/content/findings.ts";
import {
  describeJudgement,
  type Fact,
  ratingFacts,
  sessionNotes,
  usageFacts,
} from "../src/content/head.ts";
import { describeTurns } from "../src/content/stacks.ts";
import { turnSeries } from "../src/content/turn-series.ts";
import type { SessionDetail } from "../src/html/detail.ts";
import type { SessionRow } from "../src/html/overview.ts";
import type { SessionReport } from "../src/model/schema.ts";
import {
  caveatsOf,
  describeEvidence,
  describeReplies,
  describeVerdict,
} from "../src/model/wording.ts";
import { Drift, StopReason } from "./diff.tsx";
import { Frame, Hero, IsServed } from "./frame.tsx";
import { ask, REFRESH_MS, unpack, useLoaded } from "./loading.ts";
import { sessionLink, useKeys } from "./navigation.ts";
import { Command, Facts, Mark, Notes, Part, Section, Some } from "./parts.tsx";
import { Findings } from "./problems.tsx";
import { Timeline, turnLink } from "./timeline.tsx";
import { TurnCharts } from "./turn-charts.tsx";

const KEYS: Fact[] = [
  ["j", "next turn"],
  ["k", "previous turn"],
  ["n", "next session"],
  ["p", "previous session"],
  ["Esc", "back"],
];

function Cause({ session }: { session: SessionReport }): VNode {
  const { id, verdict, divergence, reproduce, rerecord, drift } = session;
  const reason = stopReason(session);
  const issues = issuesOf(session).map((issue) => (
    <p class="issue line">
      <Mark verdict={issue.verdict} />
      <span class="prose">
        <a class="link" {...turnLink(id, issue.turn)}>
          {issue.label}
        </a>{" "}
        {issue.message}
      </span>
    </p>
  ));
  return (
    <div class="card cause stack">
      {reason && (
        <Part label={verdict === "unverified" ? "Unverified" : "Stopped"}>
          <StopReason text={reason} diff={divergence?.diff} />
          {divergence && (
            <a href={sessionLink(id, divergence.turn, divergence.exchange)}>
              See what was sent in turn {divergence.turn}
            </a>
          )}
        </Part>
      )}
      {issues.length > 0 && (
        <Part label="Issues">
          <Some class="stack" first={5} noun="check">
            {issues}
          </Some>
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

/** What the page cannot show of a session, and why. */
function omission(runId: string, { session, transcript, sent }: SessionDetail): string | undefined {
  if (!transcript) {
    return `This page does not hold the transcript. To see it: dhelix-e2e report ${runId} --session ${session.id} --out session.html`;
  }
  if (sent || session.turns.length === 0) return undefined;
  return session.verdict === "unfinished"
    ? "What was sent to the model is shown once the session has ended."
    : "What was sent to the model is not shown, because the session's cassette.json is not on this machine.";
}

function Session({ runId, detail }: { runId: string; detail: SessionDetail }): VNode {
  const { session, drift } = detail;
  const { suite, agent, agentVersion, sandbox, judgement, turns } = session;
  const facts: Fact[] = [
    ["Agent", `${agent} ${agentVersion}`],
    ["Replies from", describeReplies(session)],
    ["Turns completed", describeTurns(session)],
    ["Sandbox", sandbox ?? "not started"],
    ["Score", describeJudgement(session)],
  ];
  return (
    <>
      <Hero
        verdict={session.verdict}
        title={`${suite} ${describeVerdict(session)}`}
        lines={caveatsOf([session])}
        figures={usageFacts(session)}
      />
      <Facts facts={facts} class="strip flow" />
      <Notes notes={[...sessionNotes(session), omission(runId, detail)]} />
      <Cause session={session} />
      <Findings groups={findingGroups([session])} />
      <Drift drift={drift} runId={session.verdict === "passed" ? runId : undefined} />
      <Timeline {...detail} />
      {judgement?.score != null && (
        <Section title="Model-judged ratings" aside="They never change a verdict">
          <div class="card cause stack">
            <Facts facts={ratingFacts(session)} />
          </div>
        </Section>
      )}
      {turns.length > 1 && (
        <Section title="By turn">
          <TurnCharts data={turnSeries([session])} />
        </Section>
      )}
      <Section title="Evidence">
        <p class="quiet prose">{describeEvidence(session)}</p>
      </Section>
    </>
  );
}

interface Props {
  /** The title of the page that lists it. */
  parent: string;
  runId: string;
  /** Its position in the run. */
  at: number;
  row: SessionRow;
  /** The sessions that `n` and `p` step through. */
  among: readonly SessionRow[];
}

export function SessionPage({ parent, runId, at, row, among }: Props): VNode {
  const isServed = useContext(IsServed);
  const { data, problem } = useLoaded(
    row.id,
    () => (isServed ? ask<SessionDetail>("session", { run: runId, session: row.id }) : unpack(at)),
    ({ session }) => (isServed && session.verdict === "unfinished" ? REFRESH_MS : undefined),
  );
  const previous = among[among.indexOf(row) - 1];
  const next = among[among.indexOf(row) + 1];
  useKeys({
    n: () => next && location.assign(sessionLink(next.id)),
    p: () => previous && location.assign(sessionLink(previous.id)),
    Escape: () => location.assign(sessionLink(undefined)),
  });
  const title = (
    <>
      <a class="one-line" href={sessionLink(undefined)}>
        {parent}
      </a>
      <span class="one-line">/&ensp;{row.id}</span>
      <span class="end">
        {previous && <a href={sessionLink(previous.id)}>Previous</a>}
        {next && <a href={sessionLink(next.id)}>Next</a>}
      </span>
    </>
  );
  return (
    <Frame title={title} keys={KEYS}>
      <Notes notes={[problem]} />
      {data && <Session runId={runId} detail={data} />}
    </Frame>
  );
}
