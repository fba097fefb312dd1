import { groupBy, unique } from "@dhelix-e2e/base";
import type { VNode } from "preact";
import { GROUPINGS, type Trend, type TrendValue, trendOf } from "../../src/content/trends.ts";
import type { Trends } from "../../src/html/site-data.ts";
import { caveatsOf, counted, formatCost, percent, whole } from "../../src/model/wording.ts";
import { ChartFrame, ceiling, Legend, Plot, seriesClass, useChartWidth } from "../chart-frame.tsx";
import { Head } from "../data-table.tsx";
import { ask, useLoaded } from "../loading.ts";
import { amend, linkTo, useAddress } from "../navigation.ts";
import { Frame, Headline, Notes, Section, useSome } from "../parts.tsx";

const IDLE_REFRESH_MS = 30_000;

interface Measure {
  title: string;
  of(value: TrendValue): number | null;
  format(value: number): string;
  /** The least that its axis reaches. */
  floor: number;
}

const MEASURES: readonly Measure[] = [
  {
    title: "Pass rate",
    of: ({ passed, trials }) => (trials > 0 ? passed / trials : null),
    format: percent,
    floor: 1,
  },
  { title: "Total cost", of: ({ costUsd }) => costUsd, format: formatCost, floor: 0.01 },
  { title: "Findings", of: ({ findings }) => findings, format: (count) => `${count}`, floor: 2 },
];

function Lines({ trend, measure }: { trend: Trend; measure: Measure }): VNode {
  const { title, format, floor } = measure;
  const known = trend.values.flatMap((value) => {
    const height = measure.of(value);
    return height === null ? [] : [{ ...value, height }];
  });
  const highest = known.reduce((most, { height }) => Math.max(most, height), floor);
  const width = useChartWidth();
  const plot = new Plot(width, trend.columns.length, ceiling(highest), format);
  return (
    <ChartFrame title={title} description={`${title} over time`} plot={plot} labels={trend.columns}>
      {groupBy(known, ({ series }) => series).map((line) => (
        <g key={line[0].series} class={seriesClass(line[0].series)}>
          <polyline
            points={line
              .map(({ column, height }) => `${plot.x(column)},${plot.y(height)}`)
              .join(" ")}
          />
          {line.map(({ column, height, runId, versions }) => (
            <a key={column} href={linkTo({ run: runId })} tabIndex={-1}>
              <circle
                cx={plot.x(column)}
                cy={plot.y(height)}
                r={Math.max(1.5, Math.min(3.5, plot.slot / 3))}
              />
              <title>{`${trend.columns[column]}: ${format(height)}\n${versions.join(", ")}`}</title>
            </a>
          ))}
        </g>
      ))}
    </ChartFrame>
  );
}

function Figures({ trend, head }: { trend: Trend; head: string }): VNode {
  const [shown, more] = useSome(trend.values.toReversed(), 15, "row");
  const figures = ["Passed", "Total cost", "Findings"];
  return (
    <div class="card">
      <table class="stacked">
        <Head head={[head, "Agent and replies", "Version", ...figures]} figures={figures} />
        <tbody>
          {shown.map(({ column, series, versions, runId, passed, trials, costUsd, findings }) => (
            <tr key={`${column} ${series}`}>
              <td>
                <a href={linkTo({ run: runId })}>{trend.columns[column]}</a>
              </td>
              <td>{trend.series[series]}</td>
              <td data-label="Version">{versions.join(", ")}</td>
              <td class="figure" data-label="Passed">
                {passed}/{trials}
              </td>
              <td class="figure" data-label="Total cost">
                {formatCost(costUsd)}
              </td>
              <td class="figure" data-label="Findings">
                {whole(findings)}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}

export function TrendsPage(): VNode {
  const { trends: by, suite = "" } = useAddress();
  const { data, problem } = useLoaded(
    "trends",
    () => ask<Trends>("trends"),
    ({ read, total }) => (read < total ? 0 : IDLE_REFRESH_MS),
  );
  const all = data?.points ?? [];
  const points = all.filter((point) => suite === "" || point.suite === suite);
  const grouping = Object.entries(GROUPINGS).find(([id]) => id === by)?.[1] ?? GROUPINGS.run;
  const trend = trendOf(points, grouping);
  const controls = (
    <div class="controls">
      <select
        aria-label="Group by"
        value={by}
        onChange={({ currentTarget }) => amend({ trends: currentTarget.value })}
      >
        {Object.entries(GROUPINGS).map(([id, { title }]) => (
          <option key={id} value={id}>
            By {title.toLowerCase()}
          </option>
        ))}
      </select>
      <select
        aria-label="Suite"
        value={suite}
        onChange={({ currentTarget }) => amend({ suite: currentTarget.value })}
      >
        <option value="">All suites</option>
        {unique(all.map((point) => point.suite))
          .sort()
          .map((id) => (
            <option key={id}>{id}</option>
          ))}
      </select>
    </div>
  );
  const isWhole = data?.read === data?.total;
  return (
    <Frame title="" keys={[]}>
      <div class="hero">
        <Headline title="Trends">
          {data && (
            <p>
              {isWhole
                ? `Over the newest ${counted(data.total, "run")}.`
                : `Read ${whole(data.read)} of ${counted(data.total, "run")} so far.`}
            </p>
          )}
        </Headline>
      </div>
      <Notes notes={problem ? [problem] : []} />
      <Section title="Over time" aside={controls}>
        <div class="card">
          {points.length === 0 ? (
            <p class="empty">{data ? "No run has ended yet." : "Reading…"}</p>
          ) : (
            <div class="charts trends">
              {MEASURES.map((measure) => (
                <Lines key={measure.title} trend={trend} measure={measure} />
              ))}
            </div>
          )}
          <Legend labels={trend.series} />
        </div>
        <p class="footnote">
          {[
            "Runs of different suites are not alike; choose a suite to compare like with like.",
            ...caveatsOf(points),
          ].join(" ")}
        </p>
      </Section>
      <Section title="Figures">
        <Figures trend={trend} head={grouping.title} />
      </Section>
    </Frame>
  );
}
