import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Overview } from "../src/html/overview.ts";
import { counted, describeSetup } from "../src/model/wording.ts";
import { Charts } from "./charts.tsx";
import { DataTable } from "./data-table.tsx";
import { Drift } from "./diff.tsx";
import { Findings } from "./findings.tsx";
import { Grid } from "./grid.tsx";
import { sessionLink, useAddress } from "./navigation.ts";
import { Command, Facts, Headline, Mark, Notes, Section, Some } from "./parts.tsx";
import { WithSessions } from "./sessions.tsx";

function Failures({ run: { failures, sessions } }: { run: Overview }): VNode | null {
  if (failures.length === 0) return null;
  const rows = new Map(sessions.map((row) => [row.id, row]));
  const items = failures.flatMap((failure) => {
    const row = rows.get(failure.id);
    return row ? [{ ...failure, row }] : [];
  });
  return (
    <Section
      title={items.every(({ row }) => row.verdict === "unverified") ? "Unverified" : "Failures"}
    >
      <div class="card">
        <Some
          items={items}
          first={3}
          noun="failure"
          show={({ id, row, sessions: count, reproduce }) => (
            <article key={id} class="failure">
              <Mark verdict={row.verdict} />
              <div>
                <h3>
                  <a href={sessionLink(id)}>
                    {row.suite} {row.verdict}
                  </a>
                  <span class="quiet">{describeSetup(row)}</span>
                  {count > 1 && <span class="tag">{counted(count, "session")}</span>}
                </h3>
                <p class="prose">{row.problem}</p>
                <Command label="Reproduce" line={reproduce} />
              </div>
            </article>
          )}
        />
      </div>
    </Section>
  );
}

function ByTurn({ run: { byTurn, sessions } }: { run: Overview }): VNode | null {
  const [chosen, choose] = useState(0);
  const data = byTurn[chosen];
  if (!data) return null;
  const picker = byTurn.length > 1 && (
    <select
      aria-label="Suite"
      onChange={({ currentTarget }) => choose(currentTarget.selectedIndex)}
    >
      {byTurn.map(({ suite }) => (
        <option key={suite}>{suite}</option>
      ))}
    </select>
  );
  return (
    <Section title={sessions.length > 1 ? "By turn, on average" : "By turn"} aside={picker}>
      <Charts data={data} />
    </Section>
  );
}

export function RunPage({ run }: { run: Overview }): VNode {
  // Links keep the filter, so they are drawn again when it changes.
  useAddress();
  return (
    <WithSessions title={`Run ${run.runId}`} runId={run.runId} sessions={run.sessions}>
      <Summary run={run} />
      {run.tables.map((table) => (
        <DataTable key={table.title} table={table} />
      ))}
    </WithSessions>
  );
}

function Summary({ run }: { run: Overview }): VNode {
  return (
    <>
      <div class="hero">
        <Headline verdict={run.verdict} title={run.outcome.replace(/\.$/, "")}>
          {run.caveats.map((caveat) => (
            <p key={caveat}>{caveat}</p>
          ))}
        </Headline>
        <Facts facts={run.usage} layout="figures" />
      </div>
      <Facts
        facts={run.facts.filter(([label, value]) => label !== "Run" || value !== run.runId)}
        layout="strip"
      />
      <Notes notes={run.notes} />
      <Failures run={run} />
      <Grid run={run} />
      <Findings groups={run.findings} />
      <Drift drift={run.drift} runId={run.runId} />
      <ByTurn run={run} />
    </>
  );
}
