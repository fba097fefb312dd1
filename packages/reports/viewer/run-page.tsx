import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Overview } from "../src/html/overview.ts";
import { Drift } from "./diff.tsx";
import { Hero } from "./frame.tsx";
import { Grid } from "./grid.tsx";
import { Facts, Notes, Section } from "./parts.tsx";
import { Failures, Findings } from "./problems.tsx";
import { WithSessions } from "./sessions.tsx";
import { tableSection } from "./table.tsx";
import { TurnCharts } from "./turn-charts.tsx";

function ByTurn({ run: { byTurn, sessions } }: { run: Overview }): VNode | null {
  const [chosen, choose] = useState(0);
  const data = byTurn[chosen];
  if (!data) return null;
  const options = byTurn.map(({ suite }) => <option key={suite}>{suite}</option>);
  const picker = options.length > 1 && (
    <select aria-label="Suite" onChange={(event) => choose(event.currentTarget.selectedIndex)}>
      {options}
    </select>
  );
  return (
    <Section title={sessions.length > 1 ? "By turn, on average" : "By turn"} aside={picker}>
      <TurnCharts data={data} />
    </Section>
  );
}

export function RunPage({ run }: { run: Overview }): VNode {
  const { runId, verdict, outcome, caveats, usage, sessions } = run;
  const facts = run.facts.filter(([label, value]) => label !== "Run" || value !== runId);
  return (
    <WithSessions title={`Run ${runId}`} runId={runId} sessions={sessions}>
      <Hero verdict={verdict} title={outcome.replace(/\.$/, "")} lines={caveats} figures={usage} />
      <Facts facts={facts} class="strip flow" />
      <Notes notes={run.notes} />
      <Failures failures={run.failures} />
      <Grid run={run} />
      <Findings groups={run.findings} />
      <Drift drift={run.drift} runId={runId} />
      <ByTurn run={run} />
      {run.tables.map(tableSection)}
    </WithSessions>
  );
}
