import type { VNode } from "preact";
import { formatShare } from "../src/content/hidden-tests.ts";
import type { Measure, TurnSeries } from "../src/content/turn-series.ts";
import { formatCost, formatTime, formatTokens } from "../src/model/wording.ts";
import { ChartFrame, ceiling, Legend, Plot, seriesClass, useChartWidth } from "./chart-frame.tsx";

const TITLE = "Hidden tests that hold";

/** The share of hidden tests that hold after each turn. A line stops where its sessions did. */
function HiddenTests({ data: { turns, series } }: { data: TurnSeries }): VNode | null {
  const width = useChartWidth();
  if (series.every(({ hiddenTests }) => hiddenTests.every((share) => share === null))) return null;
  const length = Math.max(...series.map(({ hiddenTests }) => hiddenTests.length));
  const plot = new Plot(width, length, 1, formatShare);
  const labels = Array.from({ length }, (_, turn) => `${turn}`);
  return (
    <div class="charts">
      <ChartFrame title={TITLE} description={`${TITLE}, by turn`} plot={plot} labels={labels}>
        {series.map(({ label, hiddenTests }, nth) => {
          const points = hiddenTests.flatMap((share, turn) =>
            share === null ? [] : { share, turn, x: plot.x(turn), y: plot.y(share) },
          );
          return (
            <g key={label} class={seriesClass(nth)}>
              <polyline points={points.map(({ x, y }) => `${x},${y}`).join(" ")} />
              {points.map(({ share, turn, x, y }) => (
                <circle key={turn} cx={x} cy={y} r="3.5" fill="currentColor">
                  <title>{`Turn ${turn}, ${turns[turn]}\n${label}: ${formatShare(share)}`}</title>
                </circle>
              ))}
            </g>
          );
        })}
      </ChartFrame>
    </div>
  );
}

/** Between bars, as a share of one. */
const GAP = 0.12;

const MEASURES: Record<
  Measure,
  { title: string; format(value: number): string; unknown: string; zero: string }
> = {
  tokens: {
    title: "Tokens",
    format: formatTokens,
    unknown: "Tokens are unknown where replies state no usage.",
    zero: "No tokens were used.",
  },
  cost: {
    title: "Cost",
    format: formatCost,
    unknown: "Cost is unknown where a price or a usage is missing.",
    zero: "Nothing was paid for.",
  },
  time: {
    title: "Time",
    format: formatTime,
    unknown: "Time is unknown until a turn has ended.",
    zero: "No time passed.",
  },
};

const highestOf = ({ series }: TurnSeries, measure: Measure): number =>
  Math.max(0, ...series.flatMap((one) => one[measure].map((value) => value ?? 0)));

function noteOn(data: TurnSeries, measure: Measure): string | undefined {
  if (data.series.some((one) => one[measure].every((value) => value === null))) {
    return MEASURES[measure].unknown;
  }
  return highestOf(data, measure) === 0 ? MEASURES[measure].zero : undefined;
}

function Chart({
  data,
  measure,
  width,
}: {
  data: TurnSeries;
  measure: Measure;
  width: number;
}): VNode {
  const { turns, series } = data;
  const { title, format } = MEASURES[measure];
  const highest = highestOf(data, measure);
  const top = ceiling(highest, measure === "time" && highest > 60_000 ? 60_000 : 1);
  const plot = new Plot(width, turns.length, top, format);
  const bar = Math.min(36, (plot.slot * 0.74) / series.length);
  return (
    <ChartFrame
      title={title}
      description={`${title} by turn, up to ${format(highest)}`}
      plot={plot}
      labels={turns.map((_, turn) => `${turn}`)}
    >
      {turns.flatMap((name, turn) =>
        series.map(
          ({ label, [measure]: { [turn]: value } }, nth) =>
            value != null && (
              <rect
                key={`${turn} ${label}`}
                class={seriesClass(nth)}
                x={plot.x(turn) + bar * (nth - series.length / 2 + GAP / 2)}
                y={plot.y(value)}
                width={bar * (1 - GAP)}
                height={plot.y(0) - plot.y(value)}
                rx="1.5"
              >
                <title>{`Turn ${turn}, ${name}\n${label}: ${format(value)}`}</title>
              </rect>
            ),
        ),
      )}
    </ChartFrame>
  );
}

export function Charts({ data }: { data: TurnSeries }): VNode {
  const measures = ["tokens", "cost", "time"] as const;
  const drawn = measures.filter((measure) => highestOf(data, measure) > 0);
  const width = useChartWidth(drawn.length);
  return (
    <>
      <div class="card">
        <HiddenTests data={data} />
        <div class="charts">
          {drawn.map((measure) => (
            <Chart key={measure} data={data} measure={measure} width={width} />
          ))}
        </div>
        {data.series.length > 1 && <Legend labels={data.series.map(({ label }) => label)} />}
      </div>
      <p class="footnote">{measures.flatMap((measure) => noteOn(data, measure) ?? []).join(" ")}</p>
    </>
  );
}
