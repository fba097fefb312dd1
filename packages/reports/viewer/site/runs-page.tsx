import { firstNames } from "@dhelix-e2e/core";
import type { VNode } from "preact";
import type { ListedRun, RunList } from "../../src/html/site-data.ts";
import { counted } from "../../src/model/wording.ts";
import { type Address, linkTo, listIn } from "../address.ts";
import { More } from "../folds.tsx";
import { Frame, Hero, Waiting } from "../frame.tsx";
import { ask, REFRESH_MS, useLoaded } from "../loading.ts";
import { dotted, Mark, Notes, Prose, Search, Section, Tag } from "../parts.tsx";
import { amend } from "../place.ts";
import { type Column, Table } from "../table.tsx";

const FIRST_ROWS = 50;

const nameOf = ({ id, label }: Pick<ListedRun, "id" | "label">): string => label ?? id;

function Running({ runs }: { runs: readonly ListedRun[] }): VNode | null {
  const sessions = runs.flatMap((run) =>
    run.running.map(({ id, worker, progress }) => (
      <p key={run.id + id} class="plain wrapping">
        <a href={linkTo({ run: run.id, session: id })}>{id}</a>
        <span class="prose">{progress}</span>
        <span class="end quiet">{dotted(nameOf(run), worker)}</span>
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

function Queue({ open, workers }: RunList): VNode | null {
  const waiting = open.filter((run) => run.waiting > 0);
  if (waiting.length === 0 && workers.length === 0) return null;
  return (
    <Section title="Queue">
      <div class="card">
        {waiting.map((run) => (
          <p key={run.id} class="plain wrapping">
            <a href={linkTo({ run: run.id })}>{nameOf(run)}</a>
            <span>
              {counted(run.waiting, "session")} waiting{run.queue && ` in the queue ${run.queue}`}
            </span>
            <span class="quiet">
              <Prose text={run.note ?? ""} />
            </span>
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

function resultCell({ tally, bugs, answer, damage }: ListedRun): VNode {
  if (damage) return <span class="warn">{damage}</span>;
  const result = bugs ?? answer;
  return (
    <>
      {result ?? tally}
      {result && <p class="quiet small">{tally}</p>}
    </>
  );
}

const suitesCell = ({ suites, bugs }: ListedRun): VNode => (
  <div title={suites.join(", ")}>
    {bugs && suites.length > 2 ? "An audit" : firstNames(suites, 2)}
  </div>
);

const FACT_COLUMNS: Column<ListedRun>[] = [
  { head: "Result", cell: resultCell },
  { head: "Suites", cell: suitesCell },
  { head: "Agent", cell: ({ agents }) => firstNames(agents, 2) },
  { head: "Model", cell: ({ models }) => firstNames(models, 2) },
];

/** It stays in sight, however far down the ticks are. */
function CompareBar({ picked, runs }: { picked: string[]; runs: ListedRun[] }): VNode | null {
  // Ids sort by time, and the older run is the base.
  const [base, run] = picked.toSorted();
  if (!base) return null;
  const name = (id: string): string =>
    nameOf(runs.find((one) => one.id === id) ?? { id, label: null });
  return (
    <div class="compare-bar row flow">
      <span>
        {run ? `${name(base)} → ${name(run)}` : `Tick a run to compare with ${name(base)}`}
      </span>
      <button type="button" class="end quiet" onClick={() => amend({ picked: undefined })}>
        Clear
      </button>
      {run && (
        <a class="action" href={linkTo({ base, run })}>
          Compare these two
        </a>
      )}
    </div>
  );
}

function History({ list, address }: { list: RunList; address: Address }): VNode {
  const { runs, total, matching } = list;
  const picked = listIn(address.picked);
  function toggle(id: string): void {
    const others = picked.filter((other) => other !== id);
    amend({ picked: (picked.includes(id) ? others : [...others.slice(-1), id]).join() });
  }
  const nameCell = (run: ListedRun): VNode => (
    <div class="run-name row">
      <input
        type="checkbox"
        aria-label={`Compare ${run.id}`}
        checked={picked.includes(run.id)}
        onChange={() => toggle(run.id)}
      />
      <Mark verdict={run.damage ? "damaged" : run.verdict} />
      <div>
        <a href={linkTo({ run: run.id })}>{nameOf(run)}</a>
        {run.damage && <Tag tone="warn">damaged</Tag>}
        {!run.damage && run.state !== "finished" && <Tag>{run.state}</Tag>}
        <p class="quiet small">{run.createdAt.slice(0, 19).replace("T", " ")} UTC</p>
      </div>
    </div>
  );
  const controls = (
    <div class="controls row flow">
      <span class="quiet small">Tick two runs to compare them</span>
      <Search label="Filter runs" placeholder="Filter: a label, suite, agent, …" />
    </div>
  );
  return (
    <Section title="All runs" aside={controls}>
      <Table
        class="runs"
        rows={runs}
        columns={[{ head: "Run", cell: nameCell }, ...FACT_COLUMNS]}
        keyOf={({ id }) => id}
      >
        {matching === 0 && (
          <p class="empty">
            <Prose
              text={total > 0 ? "No run matches." : "No runs yet. Start one with `dhelix-e2e run`."}
            />
          </p>
        )}
        <More shown={runs.length} total={matching} noun="run" />
      </Table>
      <CompareBar picked={picked} runs={runs} />
    </Section>
  );
}

export function RunsPage(address: Address): VNode {
  const { rows = `${FIRST_ROWS}`, text = "" } = address;
  const { data, problem } = useLoaded(
    `${rows} ${text}`,
    () => ask<RunList>("runs", { rows, text }),
    ({ hasUnread }) => (hasUnread ? 0 : REFRESH_MS),
  );
  if (!data) return <Waiting problem={problem} />;
  return (
    <Frame problem={problem}>
      <Hero title={counted(data.total, "run")} />
      <Notes notes={data.problems} />
      {!problem && [<Running runs={data.open} />, <Queue {...data} />]}
      <History list={data} address={address} />
    </Frame>
  );
}
