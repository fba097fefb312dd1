import type { VNode } from "preact";
import { issuesOf, stopReason } from "../src/content/failure.ts";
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
import { isNotApplicable } from "../src/model/sessions.ts";
import {
  caveatsOf,
  describeEvidence,
  describeReplies,
  describeVerdict,
} from "../src/model/wording.ts";
import { sessionLink } from "./address.ts";
import { Drift, StopReason } from "./diff.tsx";
import { useKeys } from "./events.ts";
import { Some } from "./folds.tsx";
import { Frame, Hero, soFar } from "./frame.tsx";
import { describeOpen, useLive } from "./live.tsx";
import { Command, Facts, Mark, Notes, Part, Prose, Section } from "./parts.tsx";
import { SessionFindings } from "./problems.tsx";
import { useSession, WHY_NOT_SENT } from "./session-data.ts";
import { Timeline } from "./timeline.tsx";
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
  const reason = verdict === "unfinished" ? undefined : stopReason(session);
  const issues = issuesOf(session).map((issue) => (
    <p class="issue line">
      <Mark verdict={issue.verdict} />
      <span class="prose">
        <a class="link" href={sessionLink(id, issue.turn)}>
          {issue.label}
        </a>{" "}
        <Prose text={issue.message} />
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
    return `This page does not hold the transcript. To see it: \`dhelix-e2e report ${runId} --session ${session.id} --out session.html\``;
  }
  if (sent || session.turns.length === 0) return undefined;
  return session.verdict === "unfinished"
    ? "What was sent to the model is shown once the session has ended."
    : WHY_NOT_SENT;
}

function Session({ runId, detail }: { runId: string; detail: SessionDetail }): VNode {
  const { session, drift } = detail;
  const { suite, agent, agentVersion, sandbox, judgement, turns } = session;
  const live = useLive().openSession(session.id);
  const isOpen = session.verdict === "unfinished";
  const open = isOpen ? live : undefined;
  const verdict = isNotApplicable(session) ? "not applicable" : undefined;
  const usage = usageFacts(session);
  const facts: Fact[] = [
    ["Agent", `${agent} ${agentVersion}`],
    ["Replies from", describeReplies(session)],
    ["Turns completed", describeTurns(session)],
    ["Sandbox", sandbox ?? "not started"],
    ...(judgement ? [["Score", describeJudgement(session)] satisfies Fact] : []),
  ];
  return (
    <>
      <Hero
        verdict={verdict ?? session.verdict}
        title={`${suite} ${verdict ?? open?.status ?? describeVerdict(session)}`}
        lines={[...(open ? [describeOpen(open)] : []), ...caveatsOf([session])]}
        figures={isOpen ? soFar(usage) : usage}
      />
      <Facts facts={facts} class="strip flow" />
      <Notes notes={[...sessionNotes(session), omission(runId, detail)]} />
      <Cause session={session} />
      <SessionFindings session={session} />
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
  /** The title of the page that lists it, and the link back to where the reader left that. */
  parent: string;
  back: string;
  runId: string;
  row: SessionRow;
  sessions: readonly SessionRow[];
  /** The sessions that `n` and `p` step through. */
  among: readonly SessionRow[];
}

export function SessionPage({ parent, back, runId, row, sessions, among }: Props): VNode {
  const { data, problem } = useSession(runId, row.id, sessions);
  const previous = among[among.indexOf(row) - 1];
  const next = among[among.indexOf(row) + 1];
  useKeys({
    n: () => next && location.assign(sessionLink(next.id)),
    p: () => previous && location.assign(sessionLink(previous.id)),
    Escape: () => location.assign(back),
  });
  const title = (
    <>
      <a class="one-line" href={back}>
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
    <Frame title={title} keys={KEYS} problem={problem}>
      {data && <Session runId={runId} detail={data} />}
    </Frame>
  );
}
