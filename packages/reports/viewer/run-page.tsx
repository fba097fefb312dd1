import type { VNode } from "preact";
import type { Fact } from "../src/content/head.ts";
import type { Overview } from "../src/html/overview.ts";
import { address } from "./address.ts";
import { Drift } from "./diff.tsx";
import { Hero, soFar } from "./frame.tsx";
import { Grid } from "./grid.tsx";
import { useLive } from "./live.tsx";
import { capitalized, Facts, Notes, Section } from "./parts.tsx";
import { amend } from "./place.ts";
import { Failures, Findings, Reasons } from "./problems.tsx";
import { WithSessions } from "./sessions.tsx";
import { tableSection } from "./table.tsx";
import { TurnCharts } from "./turn-charts.tsx";

function ByTurn({ run: { byTurn, sessions } }: { run: Overview }): VNode | null {
  const data = byTurn.find(({ suite }) => suite === address().suite) ?? byTurn[0];
  if (!data) return null;
  const options = byTurn.map(({ suite }) => <option key={suite}>{suite}</option>);
  const picker = options.length > 1 && (
    <select
      aria-label="Suite"
      value={data.suite}
      onChange={(event) => amend({ suite: event.currentTarget.value })}
    >
      {options}
    </select>
  );
  return (
    <Section title={sessions.length > 1 ? "By turn, on average" : "By turn"} aside={picker}>
      <TurnCharts data={data} />
    </Section>
  );
}

const SNAPSHOT =
  "This file shows the run as it stood before it had ended, and will not change. `dhelix-e2e view` follows it.";

const isOpen = ({ sessions }: Overview): boolean =>
  sessions.some(({ verdict }) => verdict === "unfinished");

export const titleOf = ({ runId, label }: Overview): string => `Run ${label ?? runId}`;

/** The facts below a run's heading, apart from the one that names it in the bar. */
export function RunHead({ run, facts }: { run: Overview; facts: Fact[] }): VNode {
  const { isServed } = useLive();
  return (
    <>
      <Facts
        facts={facts.filter(([, value]) => value !== (run.label ?? run.runId))}
        class="strip flow"
      />
      <Notes notes={[!isServed && isOpen(run) ? SNAPSHOT : undefined, ...run.notes]} />
    </>
  );
}

export function RunPage({ run }: { run: Overview }): VNode {
  const { runId, verdict, outcome, caveats, usage, sessions, comparison } = run;
  const figures = isOpen(run) ? soFar(usage) : usage;
  return (
    <WithSessions title={titleOf(run)} runId={runId} sessions={sessions}>
      <Hero
        verdict={verdict}
        title={comparison ? capitalized(comparison.headline) : outcome.replace(/\.$/, "")}
        lines={comparison ? [...comparison.lines, outcome, ...caveats] : caveats}
        figures={figures}
      />
      <RunHead run={run} facts={run.facts} />
      {comparison?.tables.map(tableSection)}
      <Failures failures={run.failures} />
      <Grid run={run} />
      <Findings groups={run.findings} />
      <Reasons title="Not applicable" lines={run.notApplicable} />
      <Drift drift={run.drift} runId={runId} />
      <ByTurn run={run} />
      {run.tables.map(tableSection)}
    </WithSessions>
  );
}
