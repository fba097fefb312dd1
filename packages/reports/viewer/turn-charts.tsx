import type { VNode } from "preact";
import { formatShare, type Measure, type TurnSeries } from "../src/content/turn-series.ts";
import { formatCost, formatTime, formatTokens } from "../src/model/wording.ts";
import { Chart, ceiling, Legend, type Point } from "./chart.tsx";

type Wording = { title: string; format(value: number): string; unknown?: string; zero: string };

const MEASURES: Record<Measure, Wording> = {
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
    zero: "No time passed.",
  },
};

const highestOf = ({ series }: TurnSeries, measure: Measure): number =>
  Math.max(0, ...series.flatMap((one) => one[measure].map((value) => value ?? 0)));

const hasEndedTurn = ({ time }: TurnSeries["series"][number]): boolean =>
  time.some((value) => value !== null);

function noteOn(data: TurnSeries, measure: Measure): string | undefined {
  const ended = data.series.filter(hasEndedTurn);
  if (ended.some((one) => one[measure].every((value) => value === null))) {
    return MEASURES[measure].unknown;
  }
  return highestOf(data, measure) === 0 ? MEASURES[measure].zero : undefined;
}

const turnNumbers = (length: number): string[] => Array.from({ length }, (_, turn) => `${turn}`);

function pointsOf(
  data: TurnSeries,
  field: Measure | "hiddenTests",
  format: Wording["format"],
): Point[] {
  return data.series.flatMap(({ label, [field]: values }, series) =>
    values.flatMap((value, column) => {
      if (value === null) return [];
      const tip = `Turn ${column}, ${data.turns[column]}\n${label}: ${format(value)}`;
      return { column, series, value, tip };
    }),
  );
}

/** The share of hidden tests that hold after each turn. A line stops where its sessions did. */
function HiddenTests({ data }: { data: TurnSeries }): VNode | null {
  const points = pointsOf(data, "hiddenTests", formatShare);
  if (points.length === 0) return null;
  const length = Math.max(...data.series.map(({ hiddenTests }) => hiddenTests.length));
  return (
    <div class="hidden-tests">
      <div class="charts">
        <Chart
          title="Hidden tests that hold"
          description="Hidden tests that hold, by turn"
          labels={turnNumbers(length)}
          points={points}
          top={1}
          format={formatShare}
        />
      </div>
      <Legend labels={data.series.map(({ label }) => label)} points={points} />
    </div>
  );
}

export function TurnCharts({ data }: { data: TurnSeries }): VNode {
  if (!data.series.some(hasEndedTurn)) return <p class="quiet">No turn has ended.</p>;
  const measures = ["tokens", "cost", "time"] as const;
  const drawn = measures.filter((measure) => highestOf(data, measure) > 0);
  const charts = drawn.map((measure) => {
    const { title, format } = MEASURES[measure];
    const highest = highestOf(data, measure);
    return (
      <Chart
        title={title}
        description={`${title} by turn, up to ${format(highest)}`}
        labels={turnNumbers(data.turns.length)}
        points={pointsOf(data, measure, format)}
        top={ceiling(highest, measure === "time" && highest > 60_000 ? 60_000 : 1)}
        format={format}
        bars={data.series.length}
        among={drawn.length}
      />
    );
  });
  return (
    <>
      <div class="card">
        <HiddenTests data={data} />
        <div class="charts">{charts}</div>
        {data.series.length > 1 && <Legend labels={data.series.map(({ label }) => label)} />}
      </div>
      <p class="footnote">{measures.flatMap((measure) => noteOn(data, measure) ?? []).join(" ")}</p>
    </>
  );
}
