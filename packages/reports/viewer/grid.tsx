import { groupBy, unique } from "@dhelix-e2e/base";
import type { VNode } from "preact";
import { toneOf } from "../src/content/table.ts";
import type { Overview, SessionRow } from "../src/html/overview.ts";
import type { GroupStatistics, Setup } from "../src/model/schema.ts";
import { setupOf } from "../src/model/sessions.ts";
import {
  describeApart,
  describeModel,
  describeSetup,
  NOTHING,
  percent,
  rangeOf,
} from "../src/model/wording.ts";
import { sessionLink } from "./address.ts";
import { dotted, Interval, Mark, type Parent, Section } from "./parts.tsx";
import { type Column, Content, Table } from "./table.tsx";

const MAX_TILES = 120;

/** Only live sessions get a percentage; others get their count. */
export function Rate({ group, children }: Parent & { group: GroupStatistics }): VNode {
  const { passRate, counts, trials } = group;
  return (
    <div class="result stack">
      <p class="line small">
        <strong>{passRate ? percent(passRate.value) : `${counts.passed}/${trials}`}</strong>
        <span class="quiet">
          {dotted(passRate ? `${counts.passed} of ${trials}` : "passed", describeApart(group))}
        </span>
        {passRate && <span class="quiet end">{rangeOf(passRate)}</span>}
      </p>
      {passRate && <Interval rate={passRate} />}
      {children}
    </div>
  );
}

function showTile({ id, verdict }: SessionRow): VNode {
  const name = `${id}: ${verdict}`;
  return (
    <a key={id} class={`tile ${toneOf(verdict)}`} href={sessionLink(id)} tabIndex={-1} title={name}>
      <span class="unseen">{name}</span>
    </a>
  );
}

function resultOf({ statistics, sessions }: Overview, suite: string, setup: Setup): VNode {
  const { agent, model, source } = setup;
  const belongs = (one: GroupStatistics | SessionRow): boolean =>
    one.suite === suite && one.agent === agent && one.model === model && one.source === source;
  const group = statistics.find(belongs);
  const members = sessions.filter(belongs);
  const [first] = members;
  if (!group || !first) return <Content cell={NOTHING} />;
  if (members.length === 1) {
    return (
      <a class="single row" href={sessionLink(first.id)}>
        <Mark verdict={first.verdict} /> {first.verdict}{" "}
        <span class="quiet">{first.checks} checks</span>
      </a>
    );
  }
  return (
    <Rate group={group}>
      <div class="tiles row flow">
        {members.slice(0, MAX_TILES).map(showTile)}
        {members.length > MAX_TILES && <span class="quiet">+{members.length - MAX_TILES}</span>}
      </div>
    </Rate>
  );
}

/** Suites down, agents and models across. */
export function Grid({ run }: { run: Overview }): VNode {
  const { statistics } = run;
  const columns: Column<string>[] = [
    { head: "Suite", isRowHead: true, cell: (suite) => suite },
    ...groupBy(statistics, setupOf).map(([setup]) => ({
      head: (
        <>
          <strong>{setup.agent}</strong> {describeModel(setup)}
        </>
      ),
      label: describeSetup(setup),
      cell: (suite: string) => resultOf(run, suite, setup),
    })),
  ];
  const hasRates = statistics.some(({ passRate, trials }) => passRate && trials > 1);
  return (
    <Section title="Suites" aside={hasRates && "Pass rates with 95% intervals"}>
      <Table class="grid" rows={unique(statistics.map(({ suite }) => suite))} columns={columns} />
    </Section>
  );
}
