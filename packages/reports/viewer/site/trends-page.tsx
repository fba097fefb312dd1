import { unique } from "@dhelix-e2e/base";
import type { VNode } from "preact";
import type { Fact } from "../../src/content/head.ts";
import { GROUPINGS, type Trend, type TrendValue, trendOf } from "../../src/content/trends.ts";
import type { Trends } from "../../src/html/site-data.ts";
import { caveatsOf, counted, formatCost, percent, whole } from "../../src/model/wording.ts";
import { type Address, linkTo } from "../address.ts";
import { Chart, ceiling, Legend, type Point } from "../chart.tsx";
import { Frame, Hero } from "../frame.tsx";
import { ask, useLoaded } from "../loading.ts";
import { Section } from "../parts.tsx";
import { amend } from "../place.ts";
import { type Column, Table } from "../table.tsx";

const IDLE_REFRESH_MS = 30_000;
const UNALIKE = "Runs of different suites are not alike; choose a suite to compare like with like.";

interface Measure {
  title: string;
  of(value: TrendValue): number | null;
  format(value: number): string;
  /** The least that its axis reaches. */
  floor: number;
  /** Why a value may be unknown. */
  gap?: string;
}

const MEASURES: readonly Measure[] = [
  {
    title: "Pass rate",
    of: ({ passed, trials }) => (trials > 0 ? passed / trials : null),
    format: percent,
    floor: 1,
    gap: "no session passed or failed",
  },
  {
    title: "Total cost",
    of: ({ costUsd }) => costUsd,
    format: formatCost,
    floor: 0.01,
    gap: "a price or a usage is unknown",
  },
  { title: "Findings", of: ({ findings }) => findings, format: (count) => `${count}`, floor: 2 },
];

function showChart({ columns, series, values }: Trend, measure: Measure): VNode {
  const { title, of, format, floor, gap } = measure;
  const gaps = values.filter((one) => of(one) === null);
  const broken = unique(gaps.map((one) => series[one.series]));
  const points = values.flatMap((one): Point[] => {
    const value = of(one);
    if (value === null) return [];
    const tip = `${columns[one.column]}: ${format(value)}\n${one.versions.join(", ")}`;
    return [{ ...one, value, tip, link: linkTo({ run: one.runId }) }];
  });
  const highest = points.reduce((most, { value }) => Math.max(most, value), floor);
  return (
    <div>
      <Chart
        gaps={gaps}
        title={title}
        description={`${title} over time`}
        labels={columns}
        points={points}
        top={ceiling(highest)}
        format={format}
      />
      {gaps.length > 0 && (
        <p class="footnote">
          There is a gap where {gap}: {broken.join("; ")}.
        </p>
      )}
    </div>
  );
}

function Figures({ trend, head }: { trend: Trend; head: string }): VNode {
  const columns: Column<TrendValue>[] = [
    { head, cell: (one) => <a href={linkTo({ run: one.runId })}>{trend.columns[one.column]}</a> },
    { head: "Agent and replies", label: "", cell: ({ series }) => trend.series[series] },
    { head: "Version", cell: ({ versions }) => versions.join(", ") },
    { head: "Passed", class: "figure", cell: ({ passed, trials }) => `${passed}/${trials}` },
    { head: "Total cost", class: "figure", cell: ({ costUsd }) => formatCost(costUsd) },
    { head: "Findings", class: "figure", cell: ({ findings }) => whole(findings) },
  ];
  return <Table rows={trend.values.toReversed()} columns={columns} first={15} />;
}

/** Chooses one field of the address. */
function picker(label: string, field: "trends" | "suite", value: string, options: Fact[]): VNode {
  const choose = (chosen: string): void => amend({ [field]: chosen });
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => choose(event.currentTarget.value)}
    >
      {options.map(([id, text]) => (
        <option key={id} value={id}>
          {text}
        </option>
      ))}
    </select>
  );
}

function describeReach({ read, total }: Trends): string {
  const runs = counted(total, "run");
  return read === total ? `Over the newest ${runs}.` : `Read ${whole(read)} of ${runs} so far.`;
}

export function TrendsPage({ trends: by = "run", suite = "" }: Address): VNode {
  const { data, problem } = useLoaded(
    "trends",
    () => ask<Trends>("trends"),
    ({ read, total }) => (read < total ? 0 : IDLE_REFRESH_MS),
  );
  const all = data?.points ?? [];
  const points = all.filter((point) => suite === "" || point.suite === suite);
  const grouping = Object.entries(GROUPINGS).find(([id]) => id === by)?.[1] ?? GROUPINGS.run;
  const trend = trendOf(points, grouping, all);
  const groupings = Object.entries(GROUPINGS).map(
    ([id, { title }]): Fact => [id, `By ${title.toLowerCase()}`],
  );
  const suites = unique(all.map((point) => point.suite)).sort();
  const controls = (
    <div class="controls row flow">
      {picker("Group by", "trends", by, groupings)}
      {picker("Suite", "suite", suite, [["", "All suites"], ...suites.map((id): Fact => [id, id])])}
    </div>
  );
  return (
    <Frame problem={problem}>
      <Hero title="Trends" lines={data && [describeReach(data)]} />
      <Section
        title="Over time"
        aside={controls}
        notes={[[UNALIKE, ...caveatsOf(points)].join(" ")]}
      >
        <div class="card">
          <Legend labels={trend.series} points={trend.values} />
          {points.length === 0 ? (
            <p class="empty">{data ? "No run has ended yet." : "Reading…"}</p>
          ) : (
            <div class="charts trends">{MEASURES.map((measure) => showChart(trend, measure))}</div>
          )}
        </div>
      </Section>
      <Section title="Figures">
        <Figures trend={trend} head={grouping.title} />
      </Section>
    </Frame>
  );
}
