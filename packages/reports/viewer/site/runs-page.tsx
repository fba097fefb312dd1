import { firstNames } from "@dhelix-e2e/core";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ListedRun, RunList } from "../../src/html/site-data.ts";
import { counted, formatDate } from "../../src/model/wording.ts";
import { Head } from "../data-table.tsx";
import { ask, REFRESH_MS, useLoaded } from "../loading.ts";
import { amend, linkTo, useAddress } from "../navigation.ts";
import { Frame, Headline, Mark, More, Notes, Section } from "../parts.tsx";

const FIRST_ROWS = 50;

function Running({ runs }: { runs: readonly ListedRun[] }): VNode | null {
  const sessions = runs.flatMap((run) =>
    run.running.map((session) => ({ run: run.id, ...session })),
  );
  if (sessions.length === 0) return null;
  return (
    <Section title="Running now">
      <div class="card">
        {sessions.map(({ run, id, worker, progress }) => (
          <p key={run + id} class="plain wrapping">
            <a href={linkTo({ run, session: id })}>{id}</a>
            <span class="prose">{progress}</span>
            <span class="end quiet">{worker}</span>
          </p>
        ))}
      </div>
    </Section>
  );
}

function Queue({ list: { runs, workers } }: { list: RunList }): VNode | null {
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
        {workers.map(({ name, queues, running }) => (
          <p key={name} class="plain quiet">
            The worker {name} serves {queues.join(", ")}, and is running{" "}
            {counted(running, "session")}.
          </p>
        ))}
      </div>
    </Section>
  );
}

function Row({
  run,
  isPicked,
  onPick,
}: {
  run: ListedRun;
  isPicked: boolean;
  onPick(): void;
}): VNode {
  const { id, createdAt, phase, verdict, tally, suites, agents, models } = run;
  return (
    <tr>
      <td>
        <span class="run-name">
          <input
            type="checkbox"
            aria-label={`Compare ${id}`}
            checked={isPicked}
            onChange={onPick}
          />
          <Mark verdict={verdict} />
          <a href={linkTo({ run: id })} title={id}>
            {formatDate(createdAt)}
          </a>
          {phase !== "finished" && <span class="tag">{phase}</span>}
        </span>
      </td>
      <td data-label="Sessions">{tally}</td>
      <td data-label="Suites" title={suites.join(", ")}>
        {firstNames(suites, 2)}
      </td>
      <td data-label="Agent">{firstNames(agents, 2)}</td>
      <td data-label="Model">{firstNames(models, 2)}</td>
    </tr>
  );
}

function History({ list: { runs, total } }: { list: RunList }): VNode {
  const [picked, setPicked] = useState<string[]>([]);
  const toggle = (id: string): void =>
    setPicked(
      picked.includes(id) ? picked.filter((other) => other !== id) : [...picked.slice(-1), id],
    );
  // Ids sort by time, and the older run is the base.
  const [base, run] = picked.toSorted();
  const compare = run ? (
    <a class="link" href={linkTo({ base, run })}>
      Compare these two
    </a>
  ) : (
    <span class="quiet">Tick two runs to compare them</span>
  );
  return (
    <Section title="All runs" aside={compare}>
      <div class="card">
        <table class="runs stacked">
          <Head head={["Run", "Sessions", "Suites", "Agent", "Model"]} />
          <tbody>
            {runs.map((one) => (
              <Row
                key={one.id}
                run={one}
                isPicked={picked.includes(one.id)}
                onPick={() => toggle(one.id)}
              />
            ))}
          </tbody>
        </table>
        {total === 0 && <p class="empty">No runs yet. Start one with dhelix-e2e run.</p>}
        <More
          shown={runs.length}
          total={total}
          noun="run"
          onMore={(limit) => amend({ rows: `${limit}` })}
        />
      </div>
    </Section>
  );
}

export function RunsPage(): VNode {
  const { rows = `${FIRST_ROWS}` } = useAddress();
  const { data, problem } = useLoaded(
    rows,
    () => ask<RunList>("runs", { rows }),
    () => REFRESH_MS,
  );
  return (
    <Frame title="" keys={[]}>
      <div class="hero">{data && <Headline title={counted(data.total, "run")} />}</div>
      <Notes notes={problem ? [problem] : (data?.problems ?? [])} />
      {data && (
        <>
          <Running runs={data.runs} />
          <Queue list={data} />
          <History list={data} />
        </>
      )}
    </Frame>
  );
}
