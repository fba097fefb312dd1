import { firstNames } from "@dhelix-e2e/core";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ListedRun, RunList } from "../../src/html/overview.ts";
import { counted, formatDate } from "../../src/model/wording.ts";
import { Frame, Hero, Waiting } from "../frame.tsx";
import { ask, REFRESH_MS, useLoaded } from "../loading.ts";
import { type Address, linkTo } from "../navigation.ts";
import { Mark, More, Notes, Section, Tag } from "../parts.tsx";
import { type Column, Table } from "../table.tsx";

const FIRST_ROWS = 50;

function Running({ runs }: { runs: readonly ListedRun[] }): VNode | null {
  const sessions = runs.flatMap(({ id: run, running }) =>
    running.map(({ id, worker, progress }) => (
      <p key={run + id} class="plain wrapping">
        <a href={linkTo({ run, session: id })}>{id}</a>
        <span class="prose">{progress}</span>
        <span class="end quiet">{worker}</span>
      </p>
    )),
  );
  if (sessions.length === 0) return null;
  return (
    <Section title="Running now">
      <div class="card">{sessions}</div>
    </Section>
  );
}

function Queue({ runs, workers }: RunList): VNode | null {
  const waiting = runs.filter((run) => run.waiting > 0).reverse();
  if (waiting.length === 0 && workers.length === 0) return null;
  return (
    <Section title="Queue">
      <div class="card">
        {waiting.map(({ id, queue, waiting: count, note }) => (
          <p key={id} class="plain wrapping">
            <a href={linkTo({ run: id })}>{id}</a>
            <span>
              {counted(count, "session")} waiting{queue && ` in the queue ${queue}`}
            </span>
            <span class="quiet">{note}</span>
          </p>
        ))}
        {workers.map(({ name, queues, sessions }) => (
          <p key={name} class="plain quiet">
            The worker {name} serves {queues.join(", ")}, and is running{" "}
            {counted(sessions.length, "session")}.
          </p>
        ))}
      </div>
    </Section>
  );
}

const FACT_COLUMNS: Column<ListedRun>[] = [
  { head: "Sessions", cell: ({ tally }) => tally },
  {
    head: "Suites",
    cell: ({ suites }) => <div title={suites.join(", ")}>{firstNames(suites, 2)}</div>,
  },
  { head: "Agent", cell: ({ agents }) => firstNames(agents, 2) },
  { head: "Model", cell: ({ models }) => firstNames(models, 2) },
];

function History({ runs, total }: RunList): VNode {
  const [picked, setPicked] = useState<string[]>([]);
  const toggle = (id: string): void =>
    setPicked(
      picked.includes(id) ? picked.filter((other) => other !== id) : [...picked.slice(-1), id],
    );
  // Ids sort by time, and the older run is the base.
  const [base, run] = picked.toSorted();
  const compare = run && (
    <a class="link" href={linkTo({ base, run })}>
      Compare these two
    </a>
  );
  const nameCell = ({ id, createdAt, state, verdict }: ListedRun): VNode => (
    <span class="run-name row">
      <input
        type="checkbox"
        aria-label={`Compare ${id}`}
        checked={picked.includes(id)}
        onChange={() => toggle(id)}
      />
      <Mark verdict={verdict} />
      <a href={linkTo({ run: id })} title={id}>
        {formatDate(createdAt)}
      </a>
      {state !== "finished" && <Tag>{state}</Tag>}
    </span>
  );
  const columns = [{ head: "Run", cell: nameCell }, ...FACT_COLUMNS];
  return (
    <Section title="All runs" aside={compare ?? "Tick two runs to compare them"}>
      <Table class="runs" rows={runs} columns={columns} keyOf={({ id }) => id}>
        {total === 0 && <p class="empty">No runs yet. Start one with dhelix-e2e run.</p>}
        <More shown={runs.length} total={total} noun="run" />
      </Table>
    </Section>
  );
}

export function RunsPage({ rows = `${FIRST_ROWS}` }: Address): VNode {
  const { data, problem } = useLoaded(
    rows,
    () => ask<RunList>("runs", { rows }),
    () => REFRESH_MS,
  );
  if (!data) return <Waiting problem={problem} />;
  return (
    <Frame>
      <Hero title={counted(data.total, "run")} />
      <Notes notes={problem ? [problem] : data.problems} />
      <Running runs={data.runs} />
      <Queue {...data} />
      <History {...data} />
    </Frame>
  );
}
