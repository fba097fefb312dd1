import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Fact } from "../src/content/head.ts";
import type { Overview } from "../src/html/overview.ts";
import { counted, describeSetup } from "../src/model/wording.ts";
import { Charts } from "./charts.tsx";
import { DataTable } from "./data-table.tsx";
import { Drift } from "./diff.tsx";
import { Grid } from "./grid.tsx";
import { reveal, sessionLink, useHash } from "./navigation.ts";
import { Command, Facts, Frame, Headline, Mark, Notes, Section, Some } from "./parts.tsx";
import { applyFilter, type Filter, SessionList } from "./session-list.tsx";
import { SessionPage } from "./session-page.tsx";

const KEYS: Fact[] = [
  ["j", "next"],
  ["k", "previous"],
  ["Enter", "open"],
  ["f", "failures only"],
  ["/", "filter"],
];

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
                <Command line={reproduce} />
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

/** Coming back from a session, the reader is where they left. */
function useReturnPoint(isAway: boolean): void {
  const point = useRef({ top: 0, link: "" });
  useLayoutEffect(() => {
    if (isAway) return;
    const links = [...document.querySelectorAll<HTMLElement>(".sessions a")];
    links
      .find((link) => link.getAttribute("href") === point.current.link)
      ?.focus({ preventScroll: true });
    scrollTo(0, point.current.top);
    const remember = (): void => {
      point.current = { top: scrollY, link: document.activeElement?.getAttribute("href") ?? "" };
    };
    addEventListener("click", remember);
    return () => removeEventListener("click", remember);
  }, [isAway]);
}

export function RunPage({ run }: { run: Overview }): VNode {
  const hash = useHash();
  const [filter, setFilter] = useState<Filter>({ failuresOnly: false, text: "" });
  const rows = useMemo(() => applyFilter(run.sessions, filter), [run, filter]);
  const summary = useMemo(() => <Summary run={run} />, [run]);
  const tables = useMemo(
    () => run.tables.map((table) => <DataTable key={table.title} table={table} />),
    [run],
  );
  const at = run.sessions.findIndex(({ id }) => sessionLink(id) === hash);
  const open = run.sessions[at];
  useReturnPoint(open !== undefined);
  if (open) {
    return (
      <SessionPage
        key={open.id}
        runId={run.runId}
        at={at}
        row={open}
        among={rows.includes(open) ? rows : run.sessions}
      />
    );
  }
  return (
    <Frame
      title={
        <>
          <span class="one-line">Run {run.runId}</span>
          <button type="button" class="end link" onClick={() => reveal("sessions")}>
            Sessions
          </button>
        </>
      }
      keys={KEYS}
    >
      {summary}
      {tables}
      <SessionList rows={rows} total={run.sessions.length} filter={filter} onFilter={setFilter} />
    </Frame>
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
      <Drift drift={run.drift} />
      <ByTurn run={run} />
    </>
  );
}
