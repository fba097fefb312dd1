// An audit's page: its bugs, worst first, and for several agents a table of them side by side.
import { type Group, groupBy } from "@dhelix-e2e/base";
import type { Rank } from "@dhelix-e2e/core";
import type { VNode } from "preact";
import { type BugEntry, UNSTEADY_NOTE } from "../src/bugs/entries.ts";
import type { Fact } from "../src/content/head.ts";
import { troubleName } from "../src/content/session-filter.ts";
import { toneOf } from "../src/content/table.ts";
import type { AuditOverview } from "../src/html/audit.ts";
import type { Overview } from "../src/html/overview.ts";
import { counted, NOTHING } from "../src/model/wording.ts";
import { requestAt } from "../src/requests/diff.ts";
import { filterLink, linkWith, sessionLink } from "./address.ts";
import { Drift } from "./diff.tsx";
import { findingsAt } from "./exchanges.tsx";
import { Fold, Within } from "./folds.tsx";
import { Hero } from "./frame.tsx";
import { Command, Mark, Prose, Section, Tag } from "./parts.tsx";
import { Reasons } from "./problems.tsx";
import { Request } from "./request.tsx";
import { RunHead, titleOf } from "./run-page.tsx";
import { useSession, WHY_NOT_SENT } from "./session-data.ts";
import { WithSessions } from "./sessions.tsx";
import { type Column, Content, Table, tableSection } from "./table.tsx";

const HARMS: Record<Rank, string> = {
  limit: "A restriction is broken",
  loss: "Data is lost or doubled",
  dead: "The conversation dies",
  misled: "The model or user is misled",
  waste: "Waste",
};

/** It stays the same while a running audit finds more. */
const anchorOf = ({ agent, severity, id }: BugEntry): string =>
  `${severity}-${agent}-${id}`.replace(/\W+/g, "-");

function RequestOf({ bug, run }: { bug: BugEntry; run: Overview }): VNode {
  const [id = ""] = bug.sessions;
  const { data, problem } = useSession(run.runId, id, run.sessions);
  const request = data?.sent && requestAt(data.sent, bug.place);
  if (!data) return <p class="quiet">{problem ?? "Reading…"}</p>;
  if (!data.sent) return <p class="quiet">{WHY_NOT_SENT}</p>;
  if (!request) return <p class="quiet">The agent made no request.</p>;
  const findings = findingsAt(data.session.findings ?? [], request);
  return <Request sent={data.sent} request={request} findings={findings} />;
}

interface BugProps {
  bug: BugEntry;
  run: Overview;
  namesAgent: boolean;
}

function Bug({ bug, run, namesAgent }: BugProps): VNode {
  const { title, agent, severity, sessions, place, smallestCase, expectation, reach } = bug;
  const all = filterLink({ trouble: troubleName(severity, bug.id), agent });
  return (
    <article class="bug card" id={anchorOf(bug)} tabIndex={-1}>
      <div class="failure">
        <Mark verdict={severity} />
        <div class="stack">
          <h3 class="line flow">
            <a href={sessionLink(sessions[0], place.turn, place.exchange)}>{title}</a>
            {namesAgent && <span class="quiet">{agent}</span>}
            {bug.isUnsteady && <Tag tone="warn">unsteady</Tag>}
            {severity === "error" && <span class="end quiet small">{HARMS[bug.rank]}</span>}
          </h3>
          <p class="harm">
            <Prose text={bug.harm} />
          </p>
          <pre class="evidence">{bug.evidence}</pre>
          <p class="quiet small">
            <Prose text={[expectation, reach].filter(Boolean).join(" ")} />
          </p>
          <p class="quiet small">
            {smallestCase && ["The smallest case is ", <code>{smallestCase}</code>, ". "]}
            {sessions.length > 1 && <a href={all}>See the {counted(sessions.length, "session")}</a>}
          </p>
          {bug.isUnsteady && <p class="quiet small">{UNSTEADY_NOTE}</p>}
          <Command label="Reproduce" line={bug.reproduce} />
        </div>
      </div>
      <Within.Provider value={anchorOf(bug)}>
        <Fold name="request" summary={<span class="quiet small">What the model was sent</span>}>
          <RequestOf bug={bug} run={run} />
        </Fold>
      </Within.Provider>
    </article>
  );
}

const gistCell = ([{ evidence }]: Group<BugEntry>): VNode => (
  <p class="quiet one-line">{evidence}</p>
);

/** Every bug on a line, with a column for each agent. */
function BugTable({ bugs, agents }: AuditOverview): VNode | null {
  const rows = groupBy(bugs, ({ id, severity }) => [id, severity]);
  if (rows.length < 2 && agents.length < 2) return null;
  type Row = (typeof rows)[number];
  const linkOf = (bug: BugEntry): string => linkWith({ at: anchorOf(bug) });
  const nameCell = ([bug]: Row): VNode => (
    <a class="single row" href={linkOf(bug)}>
      <Mark verdict={bug.severity} /> {bug.title}
    </a>
  );
  function agentCell(same: Row, agent: string): VNode {
    const own = same.find((bug) => bug.agent === agent);
    if (!own) return <Content cell={NOTHING} />;
    return (
      <a class={toneOf(own.severity)} href={linkOf(own)}>
        {own.severity}
      </a>
    );
  }
  const rest: Column<Row>[] =
    agents.length > 1
      ? agents.map((agent) => ({ head: agent, cell: (same) => agentCell(same, agent) }))
      : [{ head: "Evidence", label: "", class: "gist", cell: gistCell }];
  const harmCell = ([{ severity, rank }]: Row): VNode => (
    <span>{severity === "error" ? HARMS[rank] : "Warning"}</span>
  );
  const columns = [
    { head: "Bug", cell: nameCell },
    { head: "Harm", label: "", cell: harmCell },
    ...rest,
  ];
  const notes =
    agents.length > 1 ? [`${NOTHING} means that it was not found, or could not be tried.`] : [];
  return (
    <Section title="Bugs" aside="Worst first" notes={notes}>
      <Table class="bugs" rows={rows} columns={columns}>
        {rows.length === 0 && <p class="empty">None was found.</p>}
      </Table>
    </Section>
  );
}

/** What a baseline or a suite's own mark accounts for. */
function KnownBugs({ known, agents }: AuditOverview): VNode | null {
  if (known.length === 0) return null;
  const nameCell = ({ title, sessions, place }: BugEntry): VNode => (
    <a class="single row" href={sessionLink(sessions[0], place.turn, place.exchange)}>
      {title}
    </a>
  );
  const columns: Column<BugEntry>[] = [
    { head: "Bug", cell: nameCell },
    ...(agents.length > 1 ? [{ head: "Agent", cell: (bug: BugEntry) => <>{bug.agent}</> }] : []),
    { head: "Evidence", label: "", class: "gist", cell: (bug) => gistCell([bug]) },
  ];
  return (
    <Section title="Known bugs" aside="These do not fail the audit">
      <Table class="bugs" rows={known} columns={columns} />
    </Section>
  );
}

export function AuditPage({ run, audit }: { run: Overview; audit: AuditOverview }): VNode {
  const { runId, sessions } = run;
  const { verdict, headline, tally, bugs, agents } = audit;
  function bugSection(title: string, severity: BugEntry["severity"]): VNode | false {
    const own = bugs.filter((bug) => bug.severity === severity);
    return (
      own.length > 0 && (
        <Section title={title}>
          {own.map((bug) => (
            <Bug key={anchorOf(bug)} bug={bug} run={run} namesAgent={agents.length > 1} />
          ))}
        </Section>
      )
    );
  }
  const facts: Fact[] = [...run.facts, ...audit.facts];
  return (
    <WithSessions title={titleOf(run)} runId={runId} sessions={sessions}>
      <Hero verdict={verdict} title={headline} lines={[tally, ...run.caveats]} />
      <RunHead run={run} facts={facts} />
      <BugTable {...audit} />
      {audit.tables.map(tableSection)}
      {bugSection("Errors", "error")}
      {bugSection("Warnings", "warning")}
      <KnownBugs {...audit} />
      <Reasons title="No result" lines={audit.noResult} />
      <Reasons title="Not applicable" lines={run.notApplicable} />
      <Drift drift={run.drift} runId={runId} />
    </WithSessions>
  );
}
